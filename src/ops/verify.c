#include "ops/verify.h"

#include "base/stop.h"
#include "ops/commit.h"
#include "ops/recover.h"
#include "ops/restore.h"
#include "resolve/closure.h"
#include "site/pages.h"

typedef struct {
    PwMirror *mirror;
    PwVerified *verified;
    GHashTable *faults; /* pool path to what is wrong with it */
} Check;

static void report(Check *check, const char *index, const char *fault)
{
    bool repair = check->mirror->opening.repair;
    check->verified->faults++;
    pw_problems_add(check->mirror->problems, repair ? PW_SEVERITY_WARNING : PW_SEVERITY_ERROR,
                    index, "%s%s", fault, repair ? "" : "\n`pinwheel verify --repair` mends it");
}

static bool hash_pool(Check *check, GError **error)
{
    const GPtrArray *records = check->mirror->records;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) unique = pw_file_array_new();
    for (unsigned i = 0; i < records->len; i++) {
        g_autoptr(GPtrArray) files = pw_index_files(((PwIndexRecord *)records->pdata[i])->index);
        for (unsigned j = 0; j < files->len; j++)
            if (g_hash_table_add(seen, pw_file_pool_path(files->pdata[j])))
                g_ptr_array_add(unique, pw_file_ref(files->pdata[j]));
    }
    g_autoptr(GPtrArray) faults = pw_pool_verify(check->mirror->pool, unique);
    for (unsigned i = 0; i < unique->len; i++) {
        check->verified->files++;
        check->verified->bytes += ((const PwFile *)unique->pdata[i])->size;
        if (faults->pdata[i])
            g_hash_table_insert(check->faults, pw_file_pool_path(unique->pdata[i]),
                                g_strdup(faults->pdata[i]));
    }
    return pw_stop_check(error);
}

/* Returns the index's files that the pool does not have whole. */
static GPtrArray *check_index(Check *check, const PwIndex *index, unsigned *page_faults)
{
    g_autoptr(GPtrArray) files = pw_index_files(index);
    GPtrArray *damaged = pw_file_array_new();
    for (unsigned i = 0; i < files->len; i++) {
        g_autofree char *path = pw_file_pool_path(files->pdata[i]);
        const char *fault = g_hash_table_lookup(check->faults, path);
        if (fault) {
            report(check, index->name, fault);
            g_ptr_array_add(damaged, pw_file_ref(files->pdata[i]));
        }
    }
    g_autoptr(GPtrArray) pages = pw_pages_verify(check->mirror->config->root, index);
    for (unsigned i = 0; i < pages->len; i++)
        report(check, index->name, pages->pdata[i]);
    *page_faults += pages->len;
    return damaged;
}

/* Not a fault, since no repair can choose between fetching the need and removing the wheel. */
static void warn_of_unmet_needs(PwMirror *mirror, const PwIndex *index)
{
    const PwIndexConfig *config = pw_config_index(mirror->config, index->name);
    g_autoptr(GPtrArray) files = pw_index_files(index);
    g_autoptr(GPtrArray) stranded = config ? pw_closure_stranded(config, index, files) : NULL;
    for (unsigned i = 0; stranded && i < stranded->len; i++) {
        const PwBreakage *breakage = stranded->pdata[i];
        pw_problems_add(mirror->problems, PW_SEVERITY_WARNING, index->name,
                        "%s does not install from %s\n%s\npin it, add it again, or remove it",
                        breakage->file->name->text, index->name, breakage->why);
    }
}

static bool repair_index(Check *check, PwIndexRecord *record, const GPtrArray *damaged,
                         GError **error)
{
    PwMirror *mirror = check->mirror;
    if (!damaged->len && !mirror->was_rebuilt)
        return true;
    PwIndex *next = pw_commit_propose(mirror, record)->next;
    /* With no file to fetch, the cache is good enough to tell where each came from. */
    g_autoptr(PwSupply) supply = pw_supply_new(mirror, !damaged->len, error);
    return supply && (!mirror->was_rebuilt || pw_restore_addresses(supply, next, error)) &&
           pw_restore(supply, next, damaged, &check->verified->repaired, error);
}

bool pw_verify(PwMirror *mirror, PwVerified *verified, GError **error)
{
    g_autoptr(GHashTable) faults = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Check check = {mirror, verified, faults};
    bool repair = mirror->opening.repair;
    if ((!repair && !pw_db_verify(mirror->db, error)) || !pw_recover_strays(mirror, error) ||
        !hash_pool(&check, error))
        return false;
    if (mirror->was_rebuilt && !repair)
        report(&check, NULL, "the database does not match the published tree");
    unsigned page_faults = 0;
    for (unsigned i = 0; i < mirror->records->len; i++) {
        PwIndexRecord *record = mirror->records->pdata[i];
        if (!record->stored || record->retired)
            continue;
        g_autoptr(GPtrArray) damaged = check_index(&check, record->index, &page_faults);
        warn_of_unmet_needs(mirror, record->index);
        if (repair && !repair_index(&check, record, damaged, error))
            return false;
    }
    if (repair && !pw_commit_all(mirror, error))
        return false;
    verified->repaired += repair ? page_faults : 0;
    return true;
}
