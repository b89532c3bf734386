#include "resolve/catalogue.h"

static guint hash_key(const void *data)
{
    const PwProjectKey *key = data;
    return g_direct_hash(key->source) ^ g_str_hash(key->name);
}

static gboolean keys_are_equal(const void *left, const void *right)
{
    const PwProjectKey *a = left, *b = right;
    return a->source == b->source && g_str_equal(a->name, b->name);
}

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

PwCatalogue *pw_catalogue_new(void)
{
    PwCatalogue *catalogue = g_new0(PwCatalogue, 1);
    catalogue->projects = g_hash_table_new_full(hash_key, keys_are_equal, free_key, free_project);
    catalogue->wanted_pages = g_ptr_array_new();
    catalogue->wanted_metadata = pw_link_array_borrowing();
    catalogue->wanted_hashes = pw_link_array_borrowing();
    catalogue->wanted_links = g_hash_table_new(NULL, NULL);
    return catalogue;
}

void pw_catalogue_free(PwCatalogue *catalogue)
{
    g_hash_table_unref(catalogue->projects);
    g_ptr_array_unref(catalogue->wanted_pages);
    pw_link_array_unref(catalogue->wanted_metadata);
    pw_link_array_unref(catalogue->wanted_hashes);
    g_hash_table_unref(catalogue->wanted_links);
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

void pw_catalogue_clear_wants(PwCatalogue *catalogue)
{
    g_ptr_array_set_size(catalogue->wanted_pages, 0);
    g_ptr_array_set_size(&catalogue->wanted_metadata->untyped, 0);
    g_ptr_array_set_size(&catalogue->wanted_hashes->untyped, 0);
    g_hash_table_remove_all(catalogue->wanted_links);
    catalogue->misses = 0;
}
