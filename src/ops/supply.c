#include "ops/supply.h"

#include "base/fs.h"
#include "base/stop.h"
#include "db/files.h"

#include <errno.h>
#include <unistd.h>

/* libcurl passes over a netrc file that it cannot read, and the upstream's 401 would not say so. */
static void check_netrc(PwMirror *mirror)
{
    const char *path = mirror->config->net.netrc;
    if (path && access(path, R_OK) != 0)
        pw_problems_add(mirror->problems, PW_SEVERITY_WARNING, NULL,
                        "netrc: cannot read %s: %s\nrequests go without its credentials", path,
                        g_strerror(errno));
}

PwSupply *pw_supply_new(PwMirror *mirror, bool offline, GError **error)
{
    if (!offline)
        check_netrc(mirror);
    PwConfig scratch = *mirror->config;
    scratch.state = mirror->lock < 0 ? g_dir_make_tmp("pinwheel-XXXXXX", error) : NULL;
    if (mirror->lock < 0 && !scratch.state)
        return NULL;
    g_autofree char *path = pw_mirror_state_path(mirror->config, "cache.db");
    PwSupply *supply = g_new(PwSupply, 1);
    *supply = (PwSupply){.mirror = mirror,
                         .catalogue = pw_catalogue_new(),
                         .cache = pw_cache_open(path),
                         .pooled = g_hash_table_new(NULL, NULL),
                         .pool = mirror->pool,
                         .scratch = scratch};
    supply->pages = (PwPageCache){pw_cache_load_page, pw_cache_store_page, supply->cache};
    supply->crawler = pw_crawler_new(mirror->config, mirror->net, &supply->pages, offline);
    if (scratch.state)
        supply->pool = pw_pool_new(&supply->scratch, mirror->net, mirror->opening.events);
    return supply;
}

void pw_supply_free(PwSupply *supply)
{
    if (supply->scratch.state) {
        pw_pool_free(supply->pool);
        pw_fs_remove_tree(supply->scratch.state, NULL);
        g_free(supply->scratch.state);
    }
    pw_crawler_free(supply->crawler);
    pw_cache_close(supply->cache);
    pw_catalogue_free(supply->catalogue);
    g_hash_table_unref(supply->pooled);
    g_free(supply);
}

PwScope pw_supply_scope(const PwSupply *supply, const PwIndexConfig *config, const PwIndex *index)
{
    return (PwScope){.config = config,
                     .published = index,
                     .catalogue = supply->catalogue,
                     .renames = supply->mirror->config->renames,
                     .blocked = supply->mirror->blocked};
}

static bool is_pooled(PwSupply *supply, PwFile *file)
{
    if (g_hash_table_contains(supply->pooled, file))
        return true;
    if (!pw_db_recognize_file(supply->mirror->db, file) || !pw_pool_has(supply->pool, file))
        return false;
    return g_hash_table_add(supply->pooled, file);
}

static void read_pages(PwSupply *supply)
{
    g_autoptr(GPtrArray) projects =
        pw_crawler_read(supply->crawler, supply->catalogue->wanted_pages);
    for (unsigned i = 0; i < projects->len; i++)
        pw_catalogue_add(supply->catalogue, projects->pdata[i]);
}

static void read_metadata(PwSupply *supply)
{
    const GPtrArray *wanted = supply->catalogue->wanted_metadata;
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    for (unsigned i = 0; i < wanted->len; i++) {
        PwFile *file = wanted->pdata[i];
        if (!is_pooled(supply, file) && !file->metadata &&
            !pw_cache_load_metadata(supply->cache, file))
            g_ptr_array_add(unknown, file);
    }
    /* Not while the network is waited on: another command may want to write to the cache. */
    pw_cache_save(supply->cache);
    pw_pool_read_metadata(supply->pool, unknown, supply->mirror->run != 0);
    for (unsigned i = 0; i < unknown->len; i++)
        pw_cache_store_metadata(supply->cache, unknown->pdata[i]);
}

bool pw_supply_meet_wants(PwSupply *supply, GError **error)
{
    read_pages(supply);
    read_metadata(supply);
    pw_supply_fetch(supply, supply->catalogue->wanted_hashes);
    pw_cache_save(supply->cache);
    pw_catalogue_clear_wants(supply->catalogue);
    return pw_stop_check(error) && pw_db_check(supply->mirror->db, error);
}

bool pw_supply_fetch(PwSupply *supply, const GPtrArray *files)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    g_autoptr(GPtrArray) shown = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < files->len; i++) {
        PwFile *file = files->pdata[i];
        if (file->error || pw_pool_is_ready(supply->pool, file) || is_pooled(supply, file))
            continue;
        g_ptr_array_add(missing, file);
        g_ptr_array_add(shown, g_strdup(file->metadata ? file->metadata->headers : NULL));
    }
    pw_pool_fetch(supply->pool, missing);
    bool surprised = false;
    for (unsigned i = 0; i < missing->len; i++) {
        const PwFile *file = missing->pdata[i];
        if (file->error || g_strcmp0(file->metadata->headers, shown->pdata[i]) != 0) {
            pw_cache_store_metadata(supply->cache, file);
            surprised = true;
        }
    }
    return surprised;
}
