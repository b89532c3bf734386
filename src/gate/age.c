#include "gate/age.h"

#include "base/clock.h"
#include "gate/check.h"

gint64 pw_age_arrival(const PwEvidence *evidence, PwEntry *entry)
{
    const gint64 *arrival = evidence->arrivals && entry->file->sha256
                                ? g_hash_table_lookup(evidence->arrivals, entry->file->sha256)
                                : NULL;
    return arrival ? *arrival : evidence->now;
}

static PwEntry *find_latest(const PwEvidence *evidence, const PwEntryArray *entries, bool only_own)
{
    PwEntry *latest = NULL;
    PW_FOREACH(PwEntry, entry, entries)
        if ((!only_own || pw_config_owns(evidence->mirror, entry->name->project)) &&
            (!latest || pw_age_arrival(evidence, entry) >= pw_age_arrival(evidence, latest)))
            latest = entry;
    return latest;
}

void pw_age_report_stale(const PwEvidence *evidence, const PwIndex *index, PwProblems *problems)
{
    gint64 max_age = evidence->config->max_age;
    g_autoptr(PwEntryArray) entries = max_age ? pw_index_entries(index) : NULL;
    /* New releases of its dependencies must not hide that a project's own builds have stopped. */
    PwEntry *own = find_latest(evidence, entries, true);
    PwEntry *latest = own ?: find_latest(evidence, entries, false);
    if (!latest || evidence->now - pw_age_arrival(evidence, latest) <= max_age)
        return;
    g_autofree char *time = pw_clock_format(pw_age_arrival(evidence, latest));
    pw_problems_add(problems, PW_PROBLEM_STALE, index->name, NULL,
                    "%s has had no new %s since %s, which is longer ago than max_age\n"
                    "the last was %s; look at the job that feeds this index",
                    index->name, own ? "wheel of an own project" : "file", time,
                    latest->name->text);
}

/* Other commands do not fail for it: to yank from a stale index is no mistake. */
void pw_check_stale(const PwCheck *check)
{
    PwProposalKind kind = check->proposal->kind;
    if (kind == PW_PROPOSAL_SYNC || kind == PW_PROPOSAL_BLOCK || kind == PW_PROPOSAL_VERIFY)
        pw_age_report_stale(check->evidence, check->next, check->problems);
}
