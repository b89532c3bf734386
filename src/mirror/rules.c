#include "mirror/rules.h"

#include "base/text.h"
#include "db/reasons.h"
#include "mirror/planning.h"
#include "resolve/closure.h"
#include "resolve/follow.h"
#include "site/pages.h"

bool pw_rules_have_place(PwMirror *mirror, const PwIndexRecord *record)
{
    g_autoptr(GError) error = NULL;
    const char *name = record->index->name;
    if ((record->stored && !record->retired) ||
        pw_pages_check_place(mirror->config->root, name, NULL, &error))
        return true;
    pw_problems_add(mirror->problems, PW_PROBLEM_PATH_TAKEN, name, NULL, "%s", error->message);
    return false;
}

static PwIndex *last_chosen(PwMirror *mirror, const PwIndex *index)
{
    g_autoptr(GPtrArray) reasons = pw_reasons_new();
    pw_db_load_reasons(mirror->db, index->name, reasons);
    PwIndex *chosen = pw_index_new(index->name);
    PW_FOREACH(const PwReason, reason, reasons) {
        const PwEntryArray *files = pw_index_project(index, reason->project);
        PwEntry *entry = pw_entry_array_find_version(files, reason->project, reason->version);
        if (entry)
            pw_index_put(chosen, entry);
    }
    return chosen;
}

PwPlan *pw_rules_pinned(PwMirror *mirror, const PwIndex *index, const GPtrArray *lists)
{
    g_autoptr(PwIndex) chosen = last_chosen(mirror, index);
    return pw_closure_plan(pw_mirror_index_config(mirror, index->name), index, lists, chosen);
}

static bool has_block_errors(PwMirror *mirror, const PwIndexConfig *config, const PwIndex *index)
{
    g_autoptr(PwIndex) whole = pw_rules_without_block_list(mirror, index, index->name);
    g_autoptr(GPtrArray) breakages = pw_closure_breakages(config, whole, index);
    return breakages->len > 0;
}

static void apply_keep(PwMirror *mirror, const PwIndexConfig *config, PwIndex *index)
{
    g_autoptr(PwProblems) unread = pw_problems_new();
    g_autoptr(GPtrArray) lists = pw_mirror_read_pins(mirror, config, unread);
    if (index->hold || pw_mirror_has_errors(mirror, index->name) ||
        pw_problems_count(unread, PW_SEVERITY_ERROR, NULL) ||
        has_block_errors(mirror, config, index))
        return;
    g_autoptr(PwPlan) pinned = pw_rules_pinned(mirror, index, lists);
    pw_closure_apply_keep(config, index, pinned->files);
}

void pw_rules_after_addition(PwMirror *mirror, PwCommit *commit, const PwEntryArray *wanted)
{
    const PwIndexConfig *config = pw_mirror_index_config(mirror, commit->next->name);
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(commit->next, commit->record->index);
    if (!fresh->len)
        return;
    g_autoptr(PwIndex) old_yanks = pw_db_load_old_yanks(mirror->db, config->name);
    pw_follow_yanks(&(PwResolveContext){.published = commit->record->index, .old_yanks = old_yanks},
                    commit->next);
    if (!*config->pins)
        g_clear_pointer(&commit->next->hold, g_free);
    if (config->frozen && commit->record->filled)
        pw_problems_add(mirror->problems, PW_PROBLEM_FROZEN_CHANGED, config->name, NULL,
                        "%s is frozen, and this changes it", config->name);
    if (config->keep)
        apply_keep(mirror, config, commit->next);
    PW_FOREACH(PwEntry, entry, wanted) {
        if (!pw_entry_array_find(fresh, entry->name) || pw_index_find(commit->next, entry->name))
            continue;
        g_ptr_array_add(commit->missed, g_strdup(entry->name->text));
        pw_problems_add(mirror->problems, PW_PROBLEM_TOO_OLD, config->name, NULL,
                        "%s is not published: it is older than the %u version%s that %s keeps\n"
                        "raise keep, or pin it",
                        entry->name->text, config->keep, pw_text_plural(config->keep),
                        config->name);
    }
}

PwEntryArray *pw_rules_report_breakages(PwMirror *mirror, const PwIndex *before,
                                        const PwIndex *after, PwSeverity severity,
                                        const char *consequence)
{
    const PwIndexConfig *config = pw_mirror_index_config(mirror, after->name);
    g_autoptr(GPtrArray) breakages = pw_closure_breakages(config, before, after);
    PwEntryArray *files = pw_entry_array_new();
    for (unsigned i = 0; i < breakages->len; i++) {
        const PwBreakage *breakage = breakages->pdata[i];
        g_autofree char *release = pw_filename_release_text(breakage->entry->name);
        if (!i || !pw_filename_same_release(breakage->entry->name, files->pdata[i - 1]->name))
            pw_problems_add(mirror->problems, PW_PROBLEM_UNINSTALLABLE, after->name, NULL,
                            "%s %s\n%s", release, consequence, breakage->why)
                ->severity = severity;
        pw_entry_array_add(files, breakage->entry);
    }
    return files;
}

static void drop_new_breakages(PwMirror *mirror, PwCommit *commit, const PwIndex *whole,
                               const char *consequence)
{
    g_autoptr(PwEntryArray) broken =
        pw_rules_report_breakages(mirror, whole, commit->next, PW_SEVERITY_ERROR, consequence);
    PW_FOREACH(PwEntry, entry, broken)
        if (!pw_index_find(commit->record->index, entry->name))
            pw_index_drop(commit->next, entry);
}

PwIndex *pw_rules_without_block_list(PwMirror *mirror, const PwIndex *index, const char *source)
{
    g_autoptr(PwIndex) departed = pw_db_load_blocked(mirror->db, source);
    g_autoptr(PwEntryArray) blocked = pw_index_entries(departed);
    PwIndex *whole = pw_index_copy(index);
    PW_FOREACH(PwEntry, entry, blocked)
        if (!pw_index_find(index, entry->name))
            pw_index_put(whole, entry);
    return whole;
}

/* The record of a block can be lost with the database, and a source may mirror no dependencies. */
static void drop_stranded(PwMirror *mirror, PwCommit *commit)
{
    const PwIndexConfig *config = pw_config_index(mirror->config, commit->next->name);
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(commit->next, commit->record->index);
    g_autoptr(GPtrArray) stranded =
        config ? pw_closure_stranded(config, commit->next, fresh) : NULL;
    PW_FOREACH(const PwBreakage, breakage, stranded) {
        pw_problems_add(mirror->problems, PW_PROBLEM_MISSING_DEPENDENCY, config->name, NULL,
                        "%s would not install from %s, and is left out\n%s",
                        breakage->entry->name->text, config->name, breakage->why);
        pw_index_drop(commit->next, breakage->entry);
    }
}

void pw_rules_leave_out_broken(PwMirror *mirror, PwCommit *commit, const char *source)
{
    g_autoptr(PwIndex) whole = pw_rules_without_block_list(mirror, commit->next, source);
    drop_new_breakages(mirror, commit, whole, "needs what the block list took out");
    drop_stranded(mirror, commit);
}

unsigned pw_rules_screen_returning(PwMirror *mirror, PwCommit *commit, PwSeverity when_blocked)
{
    const PwIndex *current = commit->record->index;
    g_autoptr(PwIndex) whole = pw_index_copy(commit->next);
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(whole, current);
    unsigned deleted = 0;
    PW_FOREACH(PwEntry, entry, fresh) {
        bool is_blocked = pw_block_list_match_entry(mirror->blocked, entry);
        PwProblem *problem = pw_planning_refusal(mirror, current, entry);
        g_autofree char *refusal = problem ? problem->message : NULL;
        g_free(problem);
        if (!refusal && !pw_pool_has(mirror->pool, entry->file)) {
            refusal = g_strdup_printf(
                "%s is no longer in the pool: gc has deleted it, or it is lost", entry->name->text);
            deleted++;
        }
        if (!refusal)
            continue;
        pw_problems_add(mirror->problems, PW_PROBLEM_BLOCKED, current->name, NULL, "%s%s", refusal,
                        is_blocked ? "\nit is left out" : "")
            ->severity = is_blocked ? when_blocked : PW_SEVERITY_ERROR;
        pw_index_drop(commit->next, entry);
        if (pw_index_find(current, entry->name) && !is_blocked)
            pw_index_put(commit->next, pw_index_find(current, entry->name));
    }
    drop_new_breakages(mirror, commit, whole, "cannot be had without what is left out");
    return deleted;
}
