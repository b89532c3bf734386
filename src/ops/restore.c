#include "ops/restore.h"

#include "base/stop.h"
#include "base/text.h"
#include "model/alias.h"

static bool read_pages(PwSupply *supply, const GPtrArray *files, GError **error)
{
    for (unsigned i = 0; i < files->len; i++) {
        const PwFile *file = files->pdata[i];
        if (file->origin == PW_ORIGIN_UPSTREAM)
            pw_catalogue_project(supply->catalogue, file->name->project);
    }
    return pw_supply_meet_wants(supply, error);
}

/* Upstream may have moved the file since. Its hash is checked wherever it comes from. */
static PwFile *copy_with_address(const PwSupply *supply, const PwFile *file)
{
    const PwProject *project =
        g_hash_table_lookup(supply->catalogue->projects, file->name->project);
    const PwFile *listed = project ? pw_file_array_find(project->files, file->name) : NULL;
    PwFile *copy = pw_file_copy(file);
    if (listed && (!listed->sha256 || g_str_equal(listed->sha256, file->sha256)))
        pw_text_set(&copy->url, listed->url);
    return copy;
}

bool pw_restore_addresses(PwSupply *supply, PwIndex *index, GError **error)
{
    g_autoptr(GPtrArray) files = pw_index_files(index);
    if (!read_pages(supply, files, error))
        return false;
    for (unsigned i = 0; i < files->len; i++) {
        const PwFile *file = files->pdata[i];
        g_autoptr(PwFile) copy = copy_with_address(supply, file);
        if (!file->url && file->origin == PW_ORIGIN_UPSTREAM)
            pw_index_put(index, copy);
    }
    return true;
}

static void stage_without_network(PwPool *pool, PwFile *file)
{
    if (pw_file_alias_of(file)) {
        g_autoptr(GBytes) bytes = pw_alias_bytes(file);
        pw_pool_stage_bytes(pool, file, bytes, &file->error);
    } else if (!file->url) {
        pw_fail(&file->error, PW_ERROR_FAILED,
                "no upstream has it; give its file to `pinwheel add`, or remove it");
    }
}

bool pw_restore(PwSupply *supply, PwIndex *index, const GPtrArray *files, unsigned *restored,
                GError **error)
{
    PwMirror *mirror = supply->mirror;
    if (!read_pages(supply, files, error))
        return false;
    g_autoptr(GPtrArray) copies = pw_file_array_new();
    for (unsigned i = 0; i < files->len; i++) {
        g_ptr_array_add(copies, copy_with_address(supply, files->pdata[i]));
        stage_without_network(mirror->pool, copies->pdata[i]);
    }
    pw_pool_fetch(mirror->pool, copies);
    if (!pw_stop_check(error))
        return false;
    g_autoptr(GPtrArray) whole = g_ptr_array_new();
    for (unsigned i = 0; i < copies->len; i++) {
        const PwFile *file = copies->pdata[i];
        if (file->error) {
            pw_problems_add(mirror->problems, PW_SEVERITY_ERROR, index->name,
                            "%s is published, but its copy in the pool is missing or damaged\n%s",
                            file->name->text, file->error->message);
            continue;
        }
        pw_events_note(mirror->opening.events, "restored %s", file->name->text);
        pw_index_put(index, file);
        g_ptr_array_add(whole, (void *)file);
    }
    *restored += whole->len;
    return pw_pool_admit(mirror->pool, whole, error);
}
