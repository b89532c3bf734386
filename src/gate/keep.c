#include "gate/keep.h"

#include "base/text.h"
#include "gate/age.h"
#include "gate/check.h"
#include "resolve/closure.h"
#include "resolve/pinned.h"

/* Yanked versions do not count, or a run of them could push out the last good one. */
static void keep_newest(const PwEvidence *evidence, const PwEntryArray *entries, PwIndex *kept)
{
    PwKeep keep = evidence->config->keep;
    unsigned counted = 0;
    for (unsigned end = entries->len, start = end; end > 0; end = start) {
        const PwVersion *version = entries->pdata[end - 1]->name->version;
        bool is_yanked = true, is_recent = false;
        while (start > 0 &&
               pw_version_compare_public(entries->pdata[start - 1]->name->version, version) == 0) {
            PwEntry *entry = entries->pdata[--start];
            is_yanked &= pw_entry_yanked(entry) != NULL;
            is_recent |= evidence->now - pw_age_arrival(evidence, entry) <= keep.seconds;
        }
        if (counted < MAX(keep.versions, 1) || (keep.seconds && is_recent))
            for (unsigned i = start; i < end; i++)
                pw_index_put(kept, entries->pdata[i]);
        counted += !is_yanked;
    }
}

static PwIndex *newest_versions(const PwEvidence *evidence, const PwIndex *index)
{
    PwIndex *kept = pw_index_new(index->name);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (const PwEntryArray *entries; g_hash_table_iter_next(&iter, NULL, (void **)&entries);)
        keep_newest(evidence, entries, kept);
    return kept;
}

/* Keeps whole releases, with the files for targets that the index no longer has. */
static bool keep_releases(PwIndex *kept, const PwEntryArray *dropped, const PwIndex *needed)
{
    bool has_kept = false;
    PW_FOREACH(PwEntry, entry, dropped)
        if (pw_index_find_release(needed, entry->name)) {
            pw_index_put(kept, entry);
            has_kept = true;
        }
    return has_kept;
}

/* A wheel that does not install now may be repaired later, so it keeps what it does have. */
static void add_last_matches(PwFile *file, const PwIndex *index, const PwIndex *kept,
                             PwIndex *needed)
{
    PW_FOREACH(const PwRequirement, requirement, file->metadata->requires) {
        g_autoptr(PwEntryArray) staying = pw_index_matching(kept, requirement);
        g_autoptr(PwEntryArray) all = staying->len ? NULL : pw_index_matching(index, requirement);
        if (all && all->len)
            pw_index_put(needed, all->pdata[all->len - 1]);
    }
}

/* An extra that installs now is to install afterwards too. */
static GPtrArray *lists_with_extras(const PwEntryArray *entries)
{
    GPtrArray *lists = pw_closure_lists_for(entries);
    PW_FOREACH(PwEntry, entry, entries)
        for (char **extra = entry->file->metadata->extras; *extra; extra++)
            pw_pin_lists_add_single(lists, pw_pin_for_file(entry->file, *extra));
    return lists;
}

static bool keep_dependencies(const PwIndexConfig *config, PwResolveMode mode, const PwIndex *index,
                              PwIndex *kept)
{
    g_autoptr(PwEntryArray) dropped = pw_index_entries_not_in(index, kept);
    g_autoptr(PwEntryArray) dependents = pw_closure_dependents(kept, dropped);
    g_autoptr(GPtrArray) lists = lists_with_extras(dependents);
    g_autoptr(PwPlan) without = pw_closure_trial(config, mode, kept, lists);
    g_autoptr(GPtrArray) failing = g_ptr_array_new();
    for (unsigned i = 0; i < lists->len; i++)
        if (pw_target_set_any(g_array_index(without->outcomes, PwOutcome, i).lacking))
            g_ptr_array_add(failing, lists->pdata[i]);

    g_autoptr(PwPlan) with = pw_closure_plan(config, mode, index, failing, kept);
    PW_FOREACH_VALUE(const PwOutcome, outcome, with->outcomes)
        if (outcome->failed && !*outcome->pin->requirement->extras)
            add_last_matches(outcome->pin->only, index, kept, with->files);
    return keep_releases(kept, dropped, with->files);
}

/* Where only a yanked release meets a dependency, it stays for those who pin it. */
static void keep_all_dependencies(const PwIndexConfig *config, const PwIndex *index, PwIndex *kept)
{
    bool has_yanks = pw_index_has_yanks(index);
    while (keep_dependencies(config, PW_RESOLVE_AS_UV, index, kept) ||
           (has_yanks && (keep_dependencies(config, PW_RESOLVE_AS_PIP, index, kept) ||
                          keep_dependencies(config, PW_RESOLVE_IGNORING_YANKS, index, kept))))
        continue;
}

bool pw_keep_apply(const PwProposal *proposal, const PwEvidence *evidence, PwIndex *next)
{
    const PwIndexConfig *config = evidence->config;
    /* An empty list is more likely a slip than a wish to drop what it used to pin. */
    if ((!config->keep.versions && !config->keep.seconds) || next->hold ||
        !pw_pin_lists_are_whole(evidence->lists))
        return false;
    g_autoptr(PwIndex) kept = newest_versions(evidence, next);
    g_autoptr(PwEntryArray) older = pw_index_entries_not_in(next, kept);
    if (!older->len)
        return false;

    g_autoptr(PwPlan) pinned =
        proposal->kind == PW_PROPOSAL_SYNC
            ? pw_plan_ref(proposal->plans->pdata[0])
            : pw_pinned_protected(config, next, evidence->lists, evidence->reasons);
    keep_releases(kept, older, pinned->files);
    keep_all_dependencies(config, next, kept);
    g_autoptr(PwEntryArray) dropped = pw_index_entries_not_in(next, kept);
    PW_FOREACH(PwEntry, entry, dropped)
        pw_index_drop(next, entry);
    return dropped->len > 0;
}

void pw_check_too_old(const PwCheck *check)
{
    unsigned keep = check->config->keep.versions;
    g_autoptr(PwIndex) offered =
        keep && check->proposal->named->len ? pw_proposal_assemble(check->proposal) : NULL;
    PW_FOREACH(PwEntry, entry, offered ? check->proposal->named : NULL)
        if (pw_proposal_is_new(check->proposal, entry) && pw_index_find(offered, entry->name) &&
            !pw_index_find(check->next, entry->name))
            pw_check_report(check, PW_PROBLEM_TOO_OLD, entry,
                            "%s is not published: it is older than the %u version%s that %s "
                            "keeps\nraise keep, or pin it",
                            entry->name->text, keep, pw_text_plural(keep), check->next->name);
}
