#include "ops/promote.h"

#include "db/reasons.h"
#include "mirror/lookup.h"
#include "mirror/rules.h"
#include "resolve/closure.h"
#include "resolve/toolkit.h"

static bool find_named(PwMirror *mirror, const PwIndex *source, char **requirements,
                       PwEntryArray *named, GPtrArray *lists, GError **error)
{
    for (; *requirements; requirements++) {
        g_autoptr(PwRequirement) requirement = NULL;
        g_autoptr(PwEntryArray) files =
            pw_lookup_files(mirror, source, *requirements, &requirement, error);
        if (!files)
            return false;
        g_autofree char *extras = g_strjoinv(",", requirement->extras);
        for (unsigned i = 0; i < files->len; i++)
            pw_pin_lists_add_single(lists, pw_pin_for_file(files->pdata[i]->file, extras));
        pw_entry_array_extend(named, files);
    }
    return true;
}

/* What the source's own pins chose is what was tested together, so that comes first. */
static PwIndex *with_needs(PwMirror *mirror, const PwIndex *source, const GPtrArray *lists,
                           const char *destination)
{
    const PwIndexConfig *config = pw_mirror_index_config(mirror, source->name);
    g_autoptr(GPtrArray) pins = pw_mirror_read_pins(mirror, config, NULL);
    g_autoptr(PwPlan) pinned = pw_rules_pinned(mirror, source, pins);
    g_autoptr(PwPlan) plan = pw_plan_make(&(PwResolveContext){.mode = PW_RESOLVE_AS_PIP,
                                                              .config = config,
                                                              .published = source,
                                                              .preferred = pinned->files},
                                          lists);
    PwIndex *chosen = pw_index_copy(plan->files);
    PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes) {
        if (outcome->failed)
            pw_problems_add(mirror->problems, PW_PROBLEM_MISSING_DEPENDENCY, destination, NULL,
                            "%s is not promoted: it does not install from %s\n%s",
                            outcome->pin->place, source->name, outcome->failure);
        else if (!pw_target_set_any(outcome->wanted))
            pw_index_put(chosen, pw_index_find(source, outcome->pin->only->name));
    }
    return chosen;
}

static void warn_of_foreign_cuda(PwMirror *mirror, const PwCommit *commit,
                                 const PwIndexConfig *config)
{
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(commit->next, commit->record->index);
    for (unsigned i = 0; i < fresh->len; i = pw_entry_array_release_end(fresh, i)) {
        g_autofree char *foreign =
            fresh->pdata[i]->origin == PW_ORIGIN_ALIAS
                ? NULL
                : pw_toolkit_describe_foreign(fresh->pdata[i]->file, config, NULL);
        if (foreign)
            pw_problems_add(mirror->problems, PW_PROBLEM_WRONG_ACCELERATOR, config->name, NULL,
                            "%s", foreign);
    }
}

static void warn_of_yanked_needs(PwMirror *mirror, const PwCommit *commit, const PwIndex *chosen)
{
    g_autoptr(PwIndex) as_in_source = pw_index_copy(commit->next);
    g_autoptr(PwEntryArray) files = pw_index_entries(chosen);
    PW_FOREACH(PwEntry, entry, files)
        if (!pw_entry_yanked(entry) && pw_index_find(commit->next, entry->name))
            pw_index_put(as_in_source, entry);
    pw_entry_array_unref(
        pw_rules_report_breakages(mirror, as_in_source, commit->next, PW_SEVERITY_WARNING,
                                  "does not install by itself: what it needs is yanked here"));
}

static void copy_renames(PwMirror *mirror, PwCommit *commit, const char *source)
{
    g_autoptr(GPtrArray) renames = pw_renames_new();
    pw_db_load_renames(mirror->db, source, renames);
    PW_FOREACH(const PwRename, rename, renames) {
        const PwEntryArray *files = pw_index_project(commit->next, rename->requested);
        if (pw_entry_array_find_version(files, rename->requested, rename->version))
            pw_renames_add(commit->renames, rename->requested, rename->resolved, rename->version,
                           rename->reason);
    }
}

/* A snapshot in an index of its own is a URL that never changes, not even by upstream's yanks. */
static void hold_without_pins(PwIndex *index)
{
    g_autoptr(GPtrArray) none = pw_pin_lists_new();
    g_free(index->hold);
    index->hold = pw_pin_lists_digest(none);
}

bool pw_promote(PwMirror *mirror, const char *reference, const PwIndexConfig *destination,
                char **requirements, GError **error)
{
    g_autoptr(PwIndex) source = pw_lookup_reference(mirror, reference, error);
    g_autoptr(PwEntryArray) named = pw_entry_array_new();
    g_autoptr(GPtrArray) lists = pw_pin_lists_new();
    if (!source || !find_named(mirror, source, requirements, named, lists, error))
        return false;
    if (!g_hash_table_size(source->projects))
        return pw_fail(error, PW_ERROR_USAGE, "%s has no files to promote", reference);
    PwIndexRecord *record = pw_mirror_record(mirror, destination->name);
    if (!pw_rules_have_place(mirror, record))
        return true;

    g_autoptr(PwIndex) chosen =
        named->len ? with_needs(mirror, source, lists, destination->name) : pw_index_copy(source);
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(chosen, record->index);
    PwCommit *commit = pw_commit_propose(mirror, record);
    PW_FOREACH(PwEntry, entry, fresh)
        pw_index_put(commit->next, entry);
    bool is_new = !g_hash_table_size(record->index->projects);
    pw_rules_screen_returning(mirror, commit, named->len ? PW_SEVERITY_ERROR : PW_SEVERITY_WARNING);
    pw_rules_leave_out_broken(mirror, commit, source->name);
    pw_rules_after_addition(mirror, commit, named);
    if (is_new && strchr(reference, '@') && !*destination->pins)
        hold_without_pins(commit->next);
    warn_of_foreign_cuda(mirror, commit, destination);
    warn_of_yanked_needs(mirror, commit, chosen);
    copy_renames(mirror, commit, source->name);
    return pw_commit_all(mirror, error);
}
