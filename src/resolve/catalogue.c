#include "resolve/catalogue.h"

PwCatalogue *pw_catalogue_new(void)
{
    PwCatalogue *catalogue = g_new0(PwCatalogue, 1);
    catalogue->projects =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)pw_project_free);
    catalogue->wanted_pages = g_ptr_array_new();
    catalogue->wanted_metadata = g_ptr_array_new();
    catalogue->wanted_hashes = g_ptr_array_new();
    catalogue->wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return catalogue;
}

void pw_catalogue_free(PwCatalogue *catalogue)
{
    g_hash_table_unref(catalogue->projects);
    g_ptr_array_unref(catalogue->wanted_pages);
    g_ptr_array_unref(catalogue->wanted_metadata);
    g_ptr_array_unref(catalogue->wanted_hashes);
    g_hash_table_unref(catalogue->wanted);
    g_free(catalogue);
}

void pw_catalogue_add(PwCatalogue *catalogue, PwProject *project)
{
    g_hash_table_replace(catalogue->projects, project->name, project);
}

/* The set's own copy of `key` if the want is new, else NULL. */
static char *note_want(PwCatalogue *catalogue, const char *key)
{
    catalogue->misses++;
    if (g_hash_table_contains(catalogue->wanted, key))
        return NULL;
    char *copy = g_strdup(key);
    g_hash_table_add(catalogue->wanted, copy);
    return copy;
}

const PwProject *pw_catalogue_project(PwCatalogue *catalogue, const char *name)
{
    const PwProject *project = g_hash_table_lookup(catalogue->projects, name);
    char *wanted = project ? NULL : note_want(catalogue, name);
    if (wanted)
        g_ptr_array_add(catalogue->wanted_pages, wanted);
    return project;
}

void pw_catalogue_want_metadata(PwCatalogue *catalogue, PwFile *file)
{
    if (note_want(catalogue, file->name->text))
        g_ptr_array_add(catalogue->wanted_metadata, file);
}

void pw_catalogue_want_hash(PwCatalogue *catalogue, PwFile *file)
{
    if (note_want(catalogue, file->name->text))
        g_ptr_array_add(catalogue->wanted_hashes, file);
}

void pw_catalogue_clear_wants(PwCatalogue *catalogue)
{
    g_ptr_array_set_size(catalogue->wanted_pages, 0);
    g_ptr_array_set_size(catalogue->wanted_metadata, 0);
    g_ptr_array_set_size(catalogue->wanted_hashes, 0);
    g_hash_table_remove_all(catalogue->wanted);
    catalogue->misses = 0;
}
