/* The checks for releases that an advisory or their upstream warns of. */
#include "gate/check.h"

static void report_flaw(const PwCheck *check, const PwEntryArray *entries, unsigned start,
                        const PwFlaw *flaw)
{
    PwEntry *first = entries->pdata[start];
    g_autofree char *release = pw_filename_release_text(first->name);
    PwProblem *problem = pw_check_report(
        check, PW_PROBLEM_VULNERABLE, first, "%s is affected by %s, which %s fixes%s%s", release,
        flaw->ids[0], flaw->fixed ?: "no known release", *flaw->summary ? "\n" : "", flaw->summary);
    problem->other_subjects = g_strjoinv(" ", flaw->ids);
    for (unsigned i = start + 1, end = pw_entry_array_release_end(entries, start); i < end; i++)
        pw_problem_blame_file(problem, entries->pdata[i]->name);
}

/* While the advisories cannot be read, the earlier problems stay open. */
static void keep_earlier_findings(const PwCheck *check)
{
    PW_FOREACH(const PwProblem, problem, check->evidence->open)
        if (problem->is_from_gate && problem->code == PW_PROBLEM_VULNERABLE &&
            pw_index_project(check->next, problem->subject))
            pw_check_keep_open(check, problem);
}

/* The sorted entries of the projects that have any advisory. Few do. */
static PwEntryArray *find_suspects(PwAdvisories *advisories, const PwIndex *index)
{
    PwEntryArray *suspects = pw_entry_array_new();
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (void *project, *entries; g_hash_table_iter_next(&iter, &project, &entries);)
        if (pw_advisories_mention(advisories, project))
            pw_entry_array_extend(suspects, entries);
    pw_entry_array_sort(suspects);
    return suspects;
}

void pw_check_vulnerable(const PwCheck *check)
{
    const PwBlockList *blocked = check->evidence->blocked;
    if (blocked && !blocked->advisories && blocked->config->advisories)
        keep_earlier_findings(check);
    if (!blocked || !blocked->advisories)
        return;
    g_autoptr(PwEntryArray) entries = find_suspects(blocked->advisories, check->next);
    for (unsigned i = 0; i < entries->len; i = pw_entry_array_release_end(entries, i))
        PW_FOREACH(const PwFlaw, flaw, pw_block_list_flaws(blocked, entries->pdata[i]))
            report_flaw(check, entries, i, flaw);
}

/* Malware and quarantined releases leave without anyone asking for it, so each gets a warning. */
void pw_check_taken_out(const PwCheck *check)
{
    const PwBlockList *blocked = check->evidence->blocked;
    if (pw_block_list_is_empty(blocked) ||
        pw_index_is_unchanged(check->next, check->proposal->current))
        return;
    g_autoptr(PwEntryArray) gone = pw_index_entries_not_in(check->proposal->current, check->next);
    for (unsigned i = 0; i < gone->len; i = pw_entry_array_release_end(gone, i)) {
        const PwFilename *name = gone->pdata[i]->name;
        const PwBan *ban = pw_block_list_find_ban(blocked, gone->pdata[i]);
        if (!ban || ban->kind == PW_BAN_PURGE || gone->pdata[i]->origin == PW_ORIGIN_ALIAS)
            continue;
        g_autofree char *release = pw_filename_release_text(name);
        pw_problems_add(check->problems,
                        ban->kind == PW_BAN_MALWARE ? PW_PROBLEM_MALWARE : PW_PROBLEM_QUARANTINED,
                        check->next->name, name->project,
                        "%s is taken out, because of %s\nits URLs still answer; to delete its "
                        "files, run `pinwheel purge %s==%s`",
                        release, ban->pin->place, name->project, pw_version_text(name->version));
    }
}
