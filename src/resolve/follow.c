#include "resolve/follow.h"

#include "base/text.h"
#include "resolve/shelf.h"

void pw_follow_want_pages(const PwScope *scope)
{
    g_autoptr(GPtrArray) files = pw_index_files(scope->published);
    for (unsigned i = 0; i < files->len; i++) {
        const PwFile *file = files->pdata[i];
        if (file->origin == PW_ORIGIN_UPSTREAM)
            pw_catalogue_project(scope->catalogue, file->name->project);
    }
}

static bool is_reported(const GPtrArray *problems, const char *text)
{
    for (unsigned i = 0; i < problems->len; i++)
        if (strstr(((const PwProblem *)problems->pdata[i])->message, text))
            return true;
    return false;
}

static void follow_file(PwIndex *next, const PwFile *file, const PwFile *listed,
                        GPtrArray *problems)
{
    PwReadiness same = pw_listed_is_published(listed, file);
    if (same == PW_FAILED) {
        g_autofree char *change = pw_listed_describe_change(listed, file);
        if (!is_reported(problems, change))
            pw_problems_add(problems, PW_SEVERITY_ERROR, next->name, "%s", change);
    }
    bool moved = same == PW_READY && (g_strcmp0(file->url, listed->url) != 0 ||
                                      g_strcmp0(file->stamp, listed->stamp) != 0);
    if (!moved && g_strcmp0(file->yanked_upstream, listed->yanked_upstream) == 0)
        return;
    g_autoptr(PwFile) updated = pw_file_copy(file);
    pw_text_set(&updated->yanked_upstream, listed->yanked_upstream);
    if (moved) {
        pw_text_set(&updated->url, listed->url);
        pw_text_set(&updated->stamp, listed->stamp);
    }
    pw_index_put(next, updated);
}

void pw_follow_upstream(const PwScope *scope, PwIndex *next, GPtrArray *problems)
{
    g_autoptr(GPtrArray) files = pw_index_files(next);
    for (unsigned i = 0; i < files->len; i++) {
        const PwFile *file = files->pdata[i];
        const PwProject *project =
            g_hash_table_lookup(scope->catalogue->projects, file->name->project);
        if (!project || file->origin != PW_ORIGIN_UPSTREAM)
            continue;
        const PwFile *listed = pw_file_array_find(project->files, file->name);
        if (listed)
            follow_file(next, file, listed, problems);
        else if (project->error && !pw_error_is(project->error, PW_ERROR_NOT_FOUND) &&
                 !is_reported(problems, project->error->message))
            pw_problems_add(problems, PW_SEVERITY_WARNING, next->name,
                            "%s\nits yanks were not followed in this run", project->error->message);
    }
}

static void set_yanks(PwIndex *index, const PwFile *file, const char *here, const char *upstream)
{
    if (g_strcmp0(file->yanked_here, here) == 0 && g_strcmp0(file->yanked_upstream, upstream) == 0)
        return;
    g_autoptr(PwFile) updated = pw_file_copy(file);
    pw_text_set(&updated->yanked_here, here);
    pw_text_set(&updated->yanked_upstream, upstream);
    pw_index_put(index, updated);
}

/* The alias asks for an exact version, which would slip past the real release's yank. */
static void follow_real(PwIndex *index, const PwFile *alias)
{
    g_autoptr(GPtrArray) reals = pw_index_matching(index, alias->metadata->requires->pdata[0]);
    const PwFile *model = NULL;
    for (unsigned i = 0; i < reals->len; i++)
        if (!model || !pw_file_yanked(reals->pdata[i]))
            model = reals->pdata[i];
    if (model)
        set_yanks(index, alias, model->yanked_here, model->yanked_upstream);
}

void pw_follow_yanks(const PwScope *scope, PwIndex *next)
{
    g_autoptr(GPtrArray) fresh = pw_index_files_not_in(next, scope->published);
    for (unsigned i = 0; i < fresh->len; i++) {
        const PwFile *file = fresh->pdata[i];
        const char *reason = pw_scope_yank_reason(scope, file);
        if (reason || pw_index_find_release(scope->published, file))
            set_yanks(next, file, reason, file->yanked_upstream);
    }
    g_autoptr(GPtrArray) files = pw_index_files(next);
    for (unsigned i = 0; i < files->len; i++)
        if (pw_file_alias_of(files->pdata[i]))
            follow_real(next, files->pdata[i]);
}

GPtrArray *pw_follow_block_list(const PwPinList *blocked, PwIndex *index)
{
    PwScope scope = {.blocked = blocked};
    GPtrArray *dropped = pw_file_array_new();
    g_autoptr(GPtrArray) files = blocked ? pw_index_files(index) : pw_file_array_new();
    for (unsigned i = 0; i < files->len; i++)
        if (pw_scope_blocker(&scope, files->pdata[i])) {
            g_ptr_array_add(dropped, pw_file_ref(files->pdata[i]));
            pw_index_drop(index, files->pdata[i]);
        }
    return dropped;
}
