#include "resolve/catalogue.h"

static void free_key(void *data)
{
    g_free(((PwProjectKey *)data)->name);
    g_free(data);
}

static PwProjectKey *new_key(const PwUpstream *source, const char *name)
{
    PwProjectKey key = {source, g_strdup(name)};
    return g_memdup2(&key, sizeof key);
}

static void free_project(void *project)
{
    if (project)
        pw_project_free(project);
}

static void free_digest(void *data)
{
    PwDigestWant *want = data;
    pw_link_unref(want->link);
    g_free(want->algorithm);
    g_free(want->hex);
    g_free(want);
}

PwCatalogue *pw_catalogue_new(void)
{
    PwCatalogue *catalogue = g_new0(PwCatalogue, 1);
    catalogue->projects =
        g_hash_table_new_full(pw_project_key_hash, pw_project_key_equal, free_key, free_project);
    catalogue->merged = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_project);
    catalogue->origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    catalogue->wanted_pages = g_ptr_array_new();
    catalogue->wanted_metadata = pw_link_array_borrowing();
    catalogue->wanted_hashes = pw_link_array_borrowing();
    catalogue->wanted_links = g_hash_table_new(NULL, NULL);
    catalogue->digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_digest);
    catalogue->wanted_digests = g_ptr_array_new();
    return catalogue;
}

void pw_catalogue_free(PwCatalogue *catalogue)
{
    g_hash_table_unref(catalogue->projects);
    g_hash_table_unref(catalogue->merged);
    g_hash_table_unref(catalogue->origins);
    g_ptr_array_unref(catalogue->wanted_pages);
    pw_link_array_unref(catalogue->wanted_metadata);
    pw_link_array_unref(catalogue->wanted_hashes);
    g_hash_table_unref(catalogue->wanted_links);
    g_clear_pointer(&catalogue->offers, g_hash_table_unref);
    g_hash_table_unref(catalogue->digests);
    g_ptr_array_unref(catalogue->wanted_digests);
    g_free(catalogue);
}

void pw_catalogue_add(PwCatalogue *catalogue, PwProject *project)
{
    g_hash_table_insert(catalogue->projects, new_key(project->source, project->name), project);
}

const PwProject *pw_catalogue_project(PwCatalogue *catalogue, const PwUpstream *source,
                                      const char *name)
{
    void *project = NULL;
    if (!g_hash_table_lookup_extended(catalogue->projects, &(PwProjectKey){source, (char *)name},
                                      NULL, &project)) {
        PwProjectKey *key = new_key(source, name);
        g_hash_table_insert(catalogue->projects, key, NULL);
        g_ptr_array_add(catalogue->wanted_pages, key);
    }
    catalogue->misses += !project;
    return project;
}

/* A published file stays with the link that it came from. Else the accelerator decides. */
static unsigned rank_link(const PwLink *link, const PwIndexConfig *config, const PwIndex *published)
{
    PwEntry *entry = pw_index_find(published, link->name);
    if (entry && g_strcmp0(entry->file->url, link->url) == 0)
        return G_MAXUINT;
    return pw_accelerator_rank(pw_accelerator_of_file(link->name, link->url),
                               pw_index_accelerator(config));
}

static bool have_other_bytes(const PwLink *a, const PwLink *b)
{
    return a->source != b->source && a->sha256 && b->sha256 && !g_str_equal(a->sha256, b->sha256) &&
           pw_accelerator_equal(pw_accelerator_of_file(a->name, a->url),
                                pw_accelerator_of_file(b->name, b->url));
}

/* Among equals the first wins, and `all` has the owner's first. */
static void keep_best_links(PwProject *merged, PwLinkArray *all, const PwIndexConfig *config,
                            const PwIndex *published)
{
    pw_link_array_sort(all);
    for (unsigned i = 0; i < all->len;) {
        const PwLink *best = all->pdata[i];
        while (++i < all->len && g_str_equal(all->pdata[i]->name->text, best->name->text)) {
            const PwLink *other = all->pdata[i];
            bool is_better =
                rank_link(other, config, published) > rank_link(best, config, published);
            if (have_other_bytes(best, other))
                pw_problems_add(merged->warnings, PW_PROBLEM_BAD_LINK, NULL, merged->name,
                                "merged upstreams give %s two sha256\n%s is taken, and not %s",
                                best->name->text, (is_better ? other : best)->url,
                                (is_better ? best : other)->url);
            best = is_better ? other : best;
        }
        pw_link_array_append(merged->links, pw_link_ref(best));
    }
}

/* The first failure, since the project may have more there; else absence, if all lack it. */
static GError *merge_errors(const GPtrArray *parts)
{
    g_autoptr(GString) absences = g_string_new(NULL);
    bool is_absent = true;
    PW_FOREACH(const PwProject, part, parts) {
        if (part->error && !pw_error_is(part->error, PW_ERROR_NOT_FOUND))
            return g_error_copy(part->error);
        is_absent = is_absent && part->error;
        if (part->error)
            g_string_append_printf(absences, "%s%s", absences->len ? "; " : "",
                                   part->error->message);
    }
    return is_absent ? g_error_new_literal(PW_ERROR, PW_ERROR_NOT_FOUND, absences->str) : NULL;
}

static PwProject *merge_projects(const GPtrArray *parts, const PwIndexConfig *config,
                                 const PwIndex *published, const char *name)
{
    const PwProject *owner = parts->len ? parts->pdata[0] : NULL;
    PwProject *merged = pw_project_new(&(PwProjectKey){owner ? owner->source : NULL, (char *)name},
                                       owner ? owner->upstream : "(none)");
    if (!owner) {
        pw_fail(&merged->error, PW_ERROR_NOT_FOUND,
                "%s is in `own`, so no upstream is asked, and no wheel that was added to %s "
                "matches; give one to `pinwheel add`",
                name, config->name);
        return merged;
    }
    merged->error = merge_errors(parts);
    merged->is_refused = merged->error && !pw_error_is(merged->error, PW_ERROR_NOT_FOUND);
    PW_FOREACH(const PwProject, part, parts)
        if (part->error && !pw_error_is(part->error, PW_ERROR_NOT_FOUND))
            merged->is_refused &= part->is_refused;
    g_autoptr(PwLinkArray) all = pw_link_array_borrowing();
    PW_FOREACH(const PwProject, part, merged->error ? NULL : parts) {
        g_ptr_array_extend(&all->untyped, &part->links->untyped, NULL, NULL);
        g_ptr_array_extend(&all->untyped, &part->variants->untyped, NULL, NULL);
        pw_problems_add_all(merged->warnings, part->warnings, NULL);
    }
    keep_best_links(merged, all, config, published);
    return merged;
}

const PwProject *pw_catalogue_project_for(PwCatalogue *catalogue, const PwConfig *mirror,
                                          const PwIndexConfig *config, const PwIndex *published,
                                          const char *name)
{
    g_autoptr(PwUpstreams) sources = pw_config_upstreams(mirror, config, name);
    const PwProject *part =
        sources->len == 1 ? pw_catalogue_project(catalogue, sources->pdata[0], name) : NULL;
    if (sources->len == 1 && (!part || part->variants->len == 0))
        return part;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    PW_FOREACH(const PwUpstream, source, sources)
        if ((part = pw_catalogue_project(catalogue, source, name)))
            g_ptr_array_add(parts, (void *)part);
    if (parts->len < sources->len)
        return NULL;
    g_autofree char *key = g_strconcat(config->name, "/", name, NULL);
    if (!g_hash_table_contains(catalogue->merged, key))
        g_hash_table_insert(catalogue->merged, g_strdup(key),
                            merge_projects(parts, config, published, name));
    return g_hash_table_lookup(catalogue->merged, key);
}

void pw_catalogue_note_origins(PwCatalogue *catalogue, const PwIndex *index)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (void *project, *entries; g_hash_table_iter_next(&iter, &project, &entries);) {
        unsigned origins = pw_catalogue_origins(catalogue, project);
        PW_FOREACH(PwEntry, entry, (const PwEntryArray *)entries)
            origins |= 1U << entry->origin;
        g_hash_table_insert(catalogue->origins, g_strdup(project), GUINT_TO_POINTER(origins));
    }
}

unsigned pw_catalogue_origins(const PwCatalogue *catalogue, const char *project)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(catalogue->origins, project));
}

static void want_link(PwCatalogue *catalogue, PwLinkArray *wanted, PwLink *link)
{
    catalogue->misses++;
    if (g_hash_table_add(catalogue->wanted_links, link))
        pw_link_array_append(wanted, link);
}

void pw_catalogue_want_metadata(PwCatalogue *catalogue, PwLink *link)
{
    want_link(catalogue, catalogue->wanted_metadata, link);
}

void pw_catalogue_want_hash(PwCatalogue *catalogue, PwLink *link)
{
    want_link(catalogue, catalogue->wanted_hashes, link);
}

const char *pw_catalogue_digest(PwCatalogue *catalogue, PwLink *link, const char *algorithm)
{
    g_autofree char *key = g_strconcat(link->sha256, " ", algorithm, NULL);
    PwDigestWant *want = g_hash_table_lookup(catalogue->digests, key);
    if (!want) {
        want = g_new(PwDigestWant, 1);
        *want = (PwDigestWant){pw_link_ref(link), g_strdup(algorithm), NULL};
        g_hash_table_insert(catalogue->digests, g_steal_pointer(&key), want);
        g_ptr_array_add(catalogue->wanted_digests, want);
    }
    catalogue->misses += !want->hex;
    return want->hex;
}

void pw_catalogue_clear_wants(PwCatalogue *catalogue)
{
    g_ptr_array_set_size(catalogue->wanted_digests, 0);
    g_ptr_array_set_size(catalogue->wanted_pages, 0);
    g_ptr_array_set_size(&catalogue->wanted_metadata->untyped, 0);
    g_ptr_array_set_size(&catalogue->wanted_hashes->untyped, 0);
    g_hash_table_remove_all(catalogue->wanted_links);
    catalogue->misses = 0;
}
