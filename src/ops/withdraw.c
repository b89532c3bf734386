#include "ops/withdraw.h"

#include "base/text.h"
#include "mirror/lookup.h"
#include "mirror/rules.h"
#include "resolve/follow.h"

static bool serves_as_well(const PwPlan *plan, const PwPlan *other)
{
    for (unsigned i = 0; i < plan->outcomes->len; i++)
        if (!pw_target_set_covers(g_array_index(other->outcomes, PwOutcome, i).lacking,
                                  g_array_index(plan->outcomes, PwOutcome, i).lacking))
            return false;
    return true;
}

/* No sync brings back a local wheel, so a pin needs one only if nothing else would do. */
static PwPlan *plan_pins(PwMirror *mirror, const PwIndex *index, const GPtrArray *lists,
                         const PwEntryArray *leaving)
{
    g_autoptr(PwIndex) lasting = pw_index_copy(index);
    PW_FOREACH(PwEntry, entry, leaving)
        if (entry->origin == PW_ORIGIN_LOCAL)
            pw_index_drop(lasting, entry);
    g_autoptr(PwPlan) with = pw_rules_pinned(mirror, index, lists);
    g_autoptr(PwPlan) without = pw_rules_pinned(mirror, lasting, lists);
    return serves_as_well(without, with) ? g_steal_pointer(&without) : g_steal_pointer(&with);
}

static void report_pinned(PwMirror *mirror, const PwIndex *index, const PwEntryArray *files)
{
    const PwIndexConfig *config = pw_mirror_index_config(mirror, index->name);
    g_autoptr(GPtrArray) lists = pw_mirror_read_pins(mirror, config, NULL);
    g_autoptr(PwPlan) plan = plan_pins(mirror, index, lists, files);
    PW_FOREACH(const PwReason, reason, plan->reasons) {
        if (!pw_entry_array_find_version(files, reason->project, reason->version) ||
            pw_entry_array_find_version(files, reason->parent_project, reason->parent_version))
            continue;
        if (reason->place)
            pw_problems_add(mirror->problems, PW_PROBLEM_STILL_NEEDED, index->name, reason->project,
                            "%s: the pin %s needs %s %s\nchange the pin first, or yank or block it",
                            reason->place, reason->requirement, reason->project, reason->version);
        else
            pw_problems_add(mirror->problems, PW_PROBLEM_STILL_NEEDED, index->name, reason->project,
                            "%s %s needs %s, and a pin needs it in turn, so the next sync would "
                            "bring %s back\n`pinwheel why %s %s` shows the chain",
                            reason->parent_project, reason->parent_version, reason->requirement,
                            reason->version, index->name, reason->project);
    }
}

/* Takes `before`. */
static void report_needed(PwMirror *mirror, PwIndex *before, const PwEntryArray *files)
{
    g_autoptr(PwIndex) after = pw_index_copy(before);
    PW_FOREACH(PwEntry, entry, files)
        pw_index_drop(after, entry);
    pw_entry_array_unref(pw_rules_report_breakages(mirror, before, after, PW_SEVERITY_ERROR,
                                                   "needs it; remove that first"));
    pw_index_free(before);
}

bool pw_remove(PwMirror *mirror, const char *index, const char *requirement, GError **error)
{
    PwIndexRecord *record = pw_lookup_record(mirror, index, error);
    g_autoptr(PwEntryArray) files =
        record ? pw_lookup_files(mirror, record->index, requirement, NULL, error) : NULL;
    if (!files)
        return false;
    pw_lookup_add_aliases(record->index, files);
    PwCommit *commit = pw_commit_propose(mirror, record);
    PW_FOREACH(PwEntry, entry, files)
        pw_index_drop(commit->next, entry);

    unsigned before = mirror->problems->len;
    report_pinned(mirror, record->index, files);
    if (mirror->problems->len == before)
        report_needed(mirror, pw_index_copy(record->index), files);
    /* A wheel that lacks something blocked still needs the rest. */
    if (mirror->problems->len == before)
        report_needed(
            mirror, pw_rules_without_block_list(mirror, record->index, record->index->name), files);
    if (mirror->problems->len > before)
        return pw_fail(error, PW_ERROR_FAILED, "%s is still needed, so nothing is removed",
                       requirement);
    return pw_commit_all(mirror, error);
}

/* An alias follows its release, so it is the release that is yanked. */
static PwEntryArray *real_files(const PwIndex *index, const PwEntryArray *files)
{
    PwEntryArray *reals = pw_entry_array_new();
    PW_FOREACH(PwEntry, entry, files) {
        g_autoptr(PwEntryArray) behind =
            pw_entry_alias_of(entry)
                ? pw_index_matching(index, entry->file->metadata->requires->pdata[0])
                : NULL;
        pw_entry_array_extend(reals, behind);
        if (!behind)
            pw_entry_array_add(reals, entry);
    }
    return reals;
}

bool pw_yank(PwMirror *mirror, const char *index, const char *requirement, const char *reason,
             GError **error)
{
    PwIndexRecord *record = pw_lookup_record(mirror, index, error);
    g_autoptr(PwEntryArray) named =
        record ? pw_lookup_files(mirror, record->index, requirement, NULL, error) : NULL;
    if (!named)
        return false;
    g_autoptr(PwEntryArray) files = real_files(record->index, named);
    g_autofree char *text = reason ? g_utf8_make_valid(reason, -1) : NULL;
    PwCommit *commit = pw_commit_propose(mirror, record);
    for (unsigned i = 0; i < files->len; i++) {
        g_autoptr(PwEntry) entry =
            pw_entry_with_yanks(files->pdata[i], text, files->pdata[i]->yanked_upstream);
        pw_index_put(commit->next, entry);
        if (!reason && entry->yanked_upstream)
            pw_problems_add(mirror->problems, PW_PROBLEM_YANKED_UPSTREAM, commit->next->name,
                            entry->name->project,
                            "%s stays yanked, because upstream has yanked it\n"
                            "an exact pin still installs it",
                            entry->name->text);
    }
    pw_follow_yanks(&(PwResolveContext){.published = record->index}, commit->next);
    pw_entry_array_unref(pw_rules_report_breakages(
        mirror, record->index, commit->next, PW_SEVERITY_WARNING,
        "no longer installs by itself; if it is pinned, the next sync looks for another release"));
    return pw_commit_all(mirror, error);
}

bool pw_retire(PwMirror *mirror, const char *index, GError **error)
{
    PwIndexRecord *record = pw_lookup_record(mirror, index, error);
    if (!record)
        return false;
    const char *name = record->index->name;
    if (pw_config_index(mirror->config, name))
        return pw_fail(error, PW_ERROR_USAGE,
                       "%s is still in the config, so the next sync would publish it again\n"
                       "take [index %s] out of %s first",
                       name, name, mirror->config->path);
    if (record->retired) {
        pw_events_note(mirror->opening.events, "%s is retired already", name);
        return true;
    }
    PwCommit *commit = pw_commit_propose(mirror, record);
    g_hash_table_remove_all(commit->next->projects);
    g_clear_pointer(&commit->next->hold, g_free);
    /* Even an empty index gets a snapshot for this: the pages follow snapshots. */
    commit->next->snapshot++;
    commit->reasons = pw_reasons_new();
    commit->retires = true;
    return pw_commit_all(mirror, error);
}
