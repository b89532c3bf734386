#include "resolve/scope.h"

unsigned pw_scope_misses(const PwScope *scope)
{
    return scope->catalogue ? scope->catalogue->misses : 0;
}

bool pw_hashes_allow(char *const *hashes, const PwFile *file)
{
    if (!hashes)
        return true;
    g_autofree char *sha256 = g_strconcat("sha256:", file->sha256, NULL);
    g_autofree char *other = g_strdelimit(g_strdup(file->stamp ? file->stamp : ""), "=", ':');
    return g_strv_contains((const char *const *)hashes, sha256) ||
           g_strv_contains((const char *const *)hashes, other);
}

const PwPin *pw_scope_blocker(const PwScope *scope, const PwFile *file)
{
    for (unsigned i = 0; scope->blocked && i < scope->blocked->pins->len; i++) {
        const PwPin *pin = scope->blocked->pins->pdata[i];
        const char *project = pin->requirement->project;
        if ((g_str_equal(project, file->name->project) ||
             g_strcmp0(project, pw_file_alias_of(file)) == 0) &&
            pw_specifier_contains(pin->requirement->specifier, file->name->version) &&
            pw_hashes_allow(pin->hashes, file))
            return pin;
    }
    return NULL;
}

const char *pw_scope_yank_reason(const PwScope *scope, const PwFile *file)
{
    const PwFile *known = pw_index_find_release(scope->published, file);
    if (!known && scope->old_yanks)
        known = pw_index_find_release(scope->old_yanks, file);
    return known ? known->yanked_here : NULL;
}
