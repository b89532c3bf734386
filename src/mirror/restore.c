#include "mirror/restore.h"

#include "base/stop.h"
#include "mirror/backup.h"
#include "model/alias.h"

/* Upstream may have moved the file since. Its hash is checked wherever it comes from. */
static PwLink *link_for(const PwResolveContext *context, PwEntry *entry)
{
    const PwProject *project = entry->origin == PW_ORIGIN_UPSTREAM
                                   ? pw_context_project(context, entry->name->project)
                                   : NULL;
    const PwLink *listed = project ? pw_link_array_find(project->links, entry->name) : NULL;
    PwLink *link = pw_link_for_file(entry->file);
    if (listed && (!listed->sha256 || g_str_equal(listed->sha256, link->sha256)))
        pw_link_take_address(link, listed);
    return link;
}

/* One for each entry, in their order. */
static PwLinkArray *find_links(PwFetcher *fetcher, const PwIndex *index,
                               const PwEntryArray *entries, GError **error)
{
    PwResolveContext context =
        pw_fetcher_context(fetcher, pw_mirror_index_config(fetcher->mirror, index->name), index);
    PW_FOREACH(PwEntry, entry, entries)
        if (entry->origin == PW_ORIGIN_UPSTREAM)
            pw_context_project(&context, entry->name->project);
    if (!pw_fetcher_fetch_wanted(fetcher, error))
        return NULL;
    PwLinkArray *links = pw_link_array_new();
    PW_FOREACH(PwEntry, entry, entries)
        pw_link_array_append(links, link_for(&context, entry));
    return links;
}

static void take_file_of_link(PwIndex *index, PwEntry *entry, const PwLink *link)
{
    PwFile file = pw_link_file(link);
    g_autoptr(PwEntry) updated = pw_entry_with_file(entry, &file);
    pw_index_put(index, updated);
}

bool pw_restore_addresses(PwFetcher *fetcher, PwIndex *index, GError **error)
{
    g_autoptr(PwEntryArray) entries = pw_index_entries(index);
    g_autoptr(PwLinkArray) links = find_links(fetcher, index, entries, error);
    for (unsigned i = 0; links && i < entries->len; i++)
        if (!entries->pdata[i]->file->url && entries->pdata[i]->origin == PW_ORIGIN_UPSTREAM)
            take_file_of_link(index, entries->pdata[i], links->pdata[i]);
    return links != NULL;
}

static void stage_without_network(PwPool *pool, PwEntry *entry, PwLink *link)
{
    if (pw_entry_alias_of(entry)) {
        g_autoptr(GBytes) bytes = pw_alias_bytes(entry);
        pw_pool_stage_bytes(pool, entry->file, bytes, &link->error);
    } else if (!link->url) {
        pw_fail(&link->error, PW_ERROR_FAILED,
                "no upstream has it; give its file to `pinwheel add`, or remove it");
    }
}

bool pw_restore(PwFetcher *fetcher, PwIndex *index, const PwEntryArray *entries, unsigned *restored,
                GError **error)
{
    PwMirror *mirror = fetcher->mirror;
    g_autoptr(PwLinkArray) links = find_links(fetcher, index, entries, error);
    if (!links)
        return false;
    for (unsigned i = 0; i < links->len; i++)
        stage_without_network(mirror->pool, entries->pdata[i], links->pdata[i]);
    pw_pool_fetch(mirror->pool, links);
    pw_backup_fetch(mirror, links);
    if (!pw_stop_check(error))
        return false;

    g_autoptr(PwFileArray) whole = pw_file_array_borrowing();
    for (unsigned i = 0; i < links->len; i++) {
        const PwLink *link = links->pdata[i];
        if (link->error) {
            pw_problems_add(mirror->problems, PW_PROBLEM_DAMAGED_FILE, index->name,
                            link->name->project,
                            "%s is published, but its copy in the pool is missing or damaged\n%s",
                            link->name->text, link->error->message);
            continue;
        }
        pw_events_note(mirror->opening.events, "restored %s", link->name->text);
        take_file_of_link(index, entries->pdata[i], link);
        pw_file_array_append(whole, entries->pdata[i]->file);
    }
    *restored += whole->len;
    return pw_pool_admit(mirror->pool, whole, error);
}
