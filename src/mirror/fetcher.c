#include "mirror/fetcher.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/fs.h"
#include "base/stop.h"
#include "db/files.h"
#include "mirror/advisories.h"
#include "mirror/quarantine.h"
#include "mirror/upload_age.h"

#include <errno.h>
#include <unistd.h>

/* In a row. The upstream then refuses its links however new they are. */
#define MOST_FAILED_RENEWALS 3

/* Otherwise only the upstream's 401 would show it, and that would not say why. */
static void check_netrc(PwMirror *mirror)
{
    const char *path = mirror->config->net.netrc;
    if (path && access(path, R_OK) != 0)
        pw_problems_add(mirror->problems, PW_PROBLEM_UNREADABLE_NETRC, NULL, NULL,
                        "netrc: cannot read %s: %s\nrequests go without its credentials", path,
                        g_strerror(errno));
}

/* After a typing error, a private project would be asked of the public upstream. */
static void check_sections(PwMirror *mirror)
{
    PW_FOREACH(const PwUpstream, section, mirror->config->upstreams) {
        bool is_used = !section->name || !*section->indexes;
        PW_FOREACH(const PwIndexConfig, index, mirror->config->indexes)
            is_used = is_used || pw_upstream_serves_index(section, index->name);
        if (!is_used)
            pw_problems_add(mirror->problems, PW_PROBLEM_UNUSED_UPSTREAM, NULL, NULL,
                            "[upstream %s] is never asked: its `indexes` match no index\n"
                            "correct them, or remove the section",
                            section->name);
    }
}

PwFetcher *pw_fetcher_new(PwMirror *mirror, bool offline, GError **error)
{
    if (!offline)
        check_netrc(mirror);
    check_sections(mirror);
    pw_advisory_source_open(mirror, true);
    PwPool *pool = pw_mirror_writes(mirror) ? mirror->pool
                                            : pw_pool_new_scratch(mirror->config, NULL, mirror->net,
                                                                  mirror->opening.events, error);
    if (!pool)
        return NULL;
    /* What a dry run learns is cached for the real one, where this user may write. */
    if (mirror->opening.access == PW_ACCESS_DRY_RUN)
        pw_fs_make_dirs(mirror->config->state, NULL);
    g_autofree char *path = pw_mirror_state_path(mirror->config, "cache.db");
    PwFetcher *fetcher = g_new(PwFetcher, 1);
    *fetcher = (PwFetcher){.mirror = mirror,
                           .catalogue = pw_catalogue_new(),
                           .cache = pw_cache_open(path),
                           .now = pw_clock_seconds(),
                           .pooled = g_hash_table_new(NULL, NULL),
                           .pool = pool};
    PW_FOREACH(const PwIndexRecord, record, mirror->records)
        pw_catalogue_note_origins(fetcher->catalogue, record->index);
    fetcher->pages = (PwPageCache){pw_cache_load_page, pw_cache_store_page, fetcher->cache};
    fetcher->crawler = pw_crawler_new(mirror->net, &fetcher->pages, offline);
    return fetcher;
}

void pw_fetcher_free(PwFetcher *fetcher)
{
    if (fetcher->pool != fetcher->mirror->pool) {
        if (fetcher->mirror->opening.access == PW_ACCESS_DRY_RUN)
            pw_pool_hand_over(fetcher->pool);
        pw_pool_free(fetcher->pool);
    }
    pw_crawler_free(fetcher->crawler);
    pw_cache_close(fetcher->cache);
    pw_catalogue_free(fetcher->catalogue);
    g_hash_table_unref(fetcher->pooled);
    g_free(fetcher);
}

PwResolveContext pw_fetcher_context(const PwFetcher *fetcher, const PwIndexConfig *config,
                                    const PwIndex *index)
{
    return (PwResolveContext){.mode = PW_RESOLVE_FROM_UPSTREAM,
                              .config = config,
                              .published = index,
                              .catalogue = fetcher->catalogue,
                              .now = fetcher->now,
                              .mirror = fetcher->mirror->config,
                              .blocked = fetcher->mirror->blocked,
                              .advisories = fetcher->mirror->blocked->advisories};
}

static bool is_pooled(PwFetcher *fetcher, PwLink *link)
{
    if (g_hash_table_contains(fetcher->pooled, link))
        return true;
    if (!pw_db_recognize_link(fetcher->mirror->db, link))
        return false;
    PwFile file = pw_link_file(link);
    return pw_pool_has(fetcher->pool, &file) && g_hash_table_add(fetcher->pooled, link);
}

static void read_pages(PwFetcher *fetcher)
{
    g_autoptr(GPtrArray) projects =
        pw_crawler_read(fetcher->crawler, fetcher->catalogue->wanted_pages);
    PW_FOREACH(PwProject, project, projects) {
        pw_quarantine_note(fetcher->mirror->blocked, project);
        pw_upload_age_set(fetcher->mirror->config, fetcher->cache, project, fetcher->now);
        pw_catalogue_add(fetcher->catalogue, project);
    }
}

static void fetch_metadata(PwFetcher *fetcher, const PwLinkArray *links)
{
    pw_pool_read_metadata(fetcher->pool, links, pw_mirror_writes(fetcher->mirror));
}

static void fetch_files(PwFetcher *fetcher, const PwLinkArray *links)
{
    pw_pool_fetch(fetcher->pool, links);
}

typedef void (*FetchFunc)(PwFetcher *fetcher, const PwLinkArray *links);

/* Whether any of the links could be fetched from a new address. */
static bool renew_and_fetch(PwFetcher *fetcher, const PwLinkArray *links, FetchFunc fetch)
{
    g_autoptr(PwLinkArray) renewed = pw_crawler_renew(fetcher->crawler, links);
    if (renewed->len == 0)
        return false;
    pw_cache_save(fetcher->cache);
    fetch(fetcher, renewed);
    PW_FOREACH(const PwLink, link, renewed)
        if (!link->error)
            return true;
    return false;
}

/* Signed links expire while they wait. They are renewed for as long as a round brings anything, and
 * then one at a time, for those that do not outlast the reading of all the pages. */
static void fetch_and_renew(PwFetcher *fetcher, const PwLinkArray *links, FetchFunc fetch)
{
    if (links->len == 0)
        return;
    /* Not while the network is waited on: another command may want to write to the cache. */
    pw_cache_save(fetcher->cache);
    fetch(fetcher, links);
    while (renew_and_fetch(fetcher, links, fetch))
        continue;
    unsigned failures = 0;
    PW_FOREACH(PwLink, link, links) {
        if (!link->was_refused || !link->secret_url || failures == MOST_FAILED_RENEWALS)
            continue;
        g_autoptr(PwLinkArray) one = pw_link_array_borrowing();
        pw_link_array_append(one, link);
        failures = renew_and_fetch(fetcher, one, fetch) ? 0 : failures + 1;
    }
}

static void read_metadata(PwFetcher *fetcher)
{
    const PwLinkArray *wanted = fetcher->catalogue->wanted_metadata;
    g_autoptr(PwLinkArray) unknown = pw_link_array_borrowing();
    pw_db_begin_reading(fetcher->mirror->db);
    PW_FOREACH(PwLink, link, wanted)
        if (!is_pooled(fetcher, link) && !link->metadata &&
            !pw_cache_load_metadata(fetcher->cache, link))
            pw_link_array_append(unknown, link);
    pw_db_end_reading(fetcher->mirror->db);
    fetch_and_renew(fetcher, unknown, fetch_metadata);
    PW_FOREACH(const PwLink, link, unknown)
        pw_cache_store_metadata(fetcher->cache, link);
}

/* The cache keeps a digest as the ETag of a page with this address. */
static char *digest_cache_key(const PwDigestWant *want)
{
    return g_strconcat(want->algorithm, "-of:", want->link->sha256, NULL);
}

/* Digests other than SHA-256, for pins and locks that give no other. */
static void compute_digests(PwFetcher *fetcher)
{
    g_autoptr(PwLinkArray) links = pw_link_array_borrowing();
    PW_FOREACH(PwDigestWant, want, fetcher->catalogue->wanted_digests) {
        g_autofree char *key = digest_cache_key(want);
        g_autoptr(PwPageCopy) cached = pw_cache_load_page(key, fetcher->cache);
        want->hex = cached ? g_strdup(cached->etag) : NULL;
        if (!want->hex)
            pw_link_array_append(links, want->link);
    }
    pw_fetcher_download(fetcher, links);
    PW_FOREACH(PwDigestWant, want, fetcher->catalogue->wanted_digests) {
        if (want->hex)
            continue;
        PwFile file = pw_link_file(want->link);
        g_autofree char *path = pw_pool_find_copy(fetcher->pool, &file);
        g_autofree char *key = digest_cache_key(want);
        want->hex = path ? pw_digest_file(want->algorithm, path, NULL) : NULL;
        if (want->hex)
            pw_cache_store_page(key, &(PwPageCopy){.etag = want->hex}, fetcher->cache);
        else
            want->hex = g_strdup("");
    }
}

bool pw_fetcher_fetch_wanted(PwFetcher *fetcher, GError **error)
{
    read_pages(fetcher);
    read_metadata(fetcher);
    pw_fetcher_download(fetcher, fetcher->catalogue->wanted_hashes);
    compute_digests(fetcher);
    pw_cache_save(fetcher->cache);
    pw_catalogue_clear_wants(fetcher->catalogue);
    return pw_stop_check(error) && pw_db_check(fetcher->mirror->db, error);
}

bool pw_fetcher_download(PwFetcher *fetcher, const PwLinkArray *links)
{
    g_autoptr(PwLinkArray) missing = pw_link_array_borrowing();
    g_autoptr(GPtrArray) shown = g_ptr_array_new_with_free_func(g_free);
    PW_FOREACH(PwLink, link, links) {
        if (link->error || pw_pool_is_ready(fetcher->pool, link) || is_pooled(fetcher, link))
            continue;
        pw_link_array_append(missing, link);
        g_ptr_array_add(shown, g_strdup(link->metadata ? link->metadata->headers : NULL));
    }
    fetch_and_renew(fetcher, missing, fetch_files);
    bool surprised = false;
    for (unsigned i = 0; i < missing->len; i++) {
        const PwLink *link = missing->pdata[i];
        if (link->error || g_strcmp0(link->metadata->headers, shown->pdata[i]) != 0) {
            pw_cache_store_metadata(fetcher->cache, link);
            surprised = true;
        }
    }
    return surprised;
}
