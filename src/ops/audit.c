#include "ops/audit.h"

#include "base/stop.h"
#include "base/text.h"
#include "db/reasons.h"
#include "mirror/advisories.h"
#include "mirror/lookup.h"

static void clear_finding(void *data)
{
    PwAuditFinding *finding = data;
    g_free(finding->place);
    g_free(finding->chain);
}

void pw_audit_clear(PwAudit *audit)
{
    g_clear_pointer(&audit->findings, g_array_unref);
}

static void add_once(GPtrArray *indexes, const PwIndexRecord *record)
{
    if (!g_ptr_array_find(indexes, record->index, NULL))
        g_ptr_array_add(indexes, record->index);
}

static GPtrArray *find_indexes(PwMirror *mirror, char **names, GError **error)
{
    g_autoptr(GPtrArray) indexes = g_ptr_array_new();
    PW_FOREACH(const PwIndexRecord, record, *names ? NULL : mirror->records)
        g_ptr_array_add(indexes, record->index);
    for (; *names; names++) {
        bool is_pattern = strchr(*names, '*') != NULL;
        g_autoptr(GPtrArray) matches =
            is_pattern ? pw_lookup_pattern(mirror->config, *names, error) : NULL;
        const PwIndexRecord *record = is_pattern ? NULL : pw_lookup_record(mirror, *names, error);
        if (!matches && !record)
            return NULL;
        if (record)
            add_once(indexes, record);
        PW_FOREACH(const PwIndexConfig, match, matches)
            add_once(indexes, pw_mirror_record(mirror, match->name));
    }
    return g_steal_pointer(&indexes);
}

/* One error for the release. The table of findings has the details. */
static void report_release(PwMirror *mirror, const PwAuditFinding *first, const GPtrArray *ids)
{
    g_autofree char *release = pw_filename_release_text(first->entry->name);
    g_autofree char *list = pw_text_list(ids, 5);
    PwProblem *problem =
        pw_problems_add(mirror->problems, PW_PROBLEM_VULNERABLE, first->index,
                        first->entry->name->project, "%s is affected by %s", release, list);
    problem->severity = PW_SEVERITY_ERROR;
    problem->other_subjects = g_strjoinv(" ", first->flaw->ids);
}

static void audit_release(PwMirror *mirror, const char *index, PwEntry *entry,
                          const GPtrArray *reasons, PwAudit *audit)
{
    const PwPolicy *policy = &pw_mirror_index_config(mirror, index)->policy;
    unsigned first = audit->findings->len;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    PW_FOREACH(const PwFlaw, flaw, pw_block_list_flaws(mirror->blocked, entry)) {
        if (pw_flaw_severity(flaw, entry->name->project, policy) == PW_SEVERITY_ALLOWED) {
            audit->allowed++;
            continue;
        }
        PwAuditFinding found = {index, entry, .flaw = flaw};
        found.place = g_strdup(pw_reasons_trace(reasons, entry->name, &found.chain));
        g_array_append_val(audit->findings, found);
        g_ptr_array_add(ids, flaw->ids[0]);
    }
    if (ids->len)
        report_release(mirror, &g_array_index(audit->findings, PwAuditFinding, first), ids);
}

static void audit_index(PwMirror *mirror, const PwIndex *index, PwAudit *audit)
{
    g_autoptr(GPtrArray) reasons = pw_reasons_new();
    pw_db_load_reasons(mirror->db, index->name, reasons);
    g_autoptr(PwEntryArray) entries = pw_index_entries(index);
    for (unsigned i = 0; i < entries->len; i = pw_entry_array_release_end(entries, i)) {
        audit->releases += entries->pdata[i]->origin != PW_ORIGIN_ALIAS;
        audit_release(mirror, index->name, entries->pdata[i], reasons, audit);
    }
}

bool pw_audit(PwMirror *mirror, char **names, PwAudit *audit, GError **error)
{
    if (!mirror->config->advisories)
        return pw_fail(error, PW_ERROR_USAGE,
                       "%s names no advisories, so nothing can be checked\n"
                       "set `advisories` in [mirror] to OSV's dump: a zip, a folder or a URL",
                       mirror->config->path);
    g_autoptr(GPtrArray) indexes = find_indexes(mirror, names, error);
    if (!indexes)
        return false;
    audit->findings = g_array_new(false, false, sizeof(PwAuditFinding));
    g_array_set_clear_func(audit->findings, clear_finding);
    pw_advisory_source_open(mirror, true);
    PW_FOREACH(PwProblem, problem, mirror->problems)
        if (problem->code == PW_PROBLEM_UNREADABLE_ADVISORIES ||
            problem->code == PW_PROBLEM_OLD_ADVISORIES)
            problem->severity = PW_SEVERITY_ERROR;
    const PwDumpFacts *facts = pw_advisory_source_facts(mirror, &audit->modified);
    if (!facts)
        return pw_stop_check(error) && pw_fail(error, PW_ERROR_FAILED, "nothing was checked");
    audit->records = facts->records;
    audit->skipped = facts->skipped;
    PW_FOREACH(const PwIndex, index, indexes)
        audit_index(mirror, index, audit);
    return pw_stop_check(error) && pw_db_check(mirror->db, error);
}
