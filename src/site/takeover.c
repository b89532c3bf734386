#include "site/takeover.h"

#include "base/fs.h"
#include "base/text.h"
#include "site/owner.h"
#include "site/page.h"

#define SAVED_PAGES "replaced-pages"

/* A folder that is a link may be another index's too, and relative links would not hold in it. */
static bool is_linked_elsewhere(const char *root, const char *index, const char *project)
{
    g_autofree char *folder = g_build_filename(root, index, project, NULL);
    g_autofree char *target = g_file_read_link(folder, NULL);
    return target && strchr(target, '/');
}

bool pw_takeover_is_possible(const char *root, const char *index, const char *project)
{
    g_autoptr(PwPage) page = pw_page_new(root, index, project);
    for (unsigned i = 0; i < PW_PAGE_FILES; i++) {
        PwOwner owner = pw_owner_of(page->paths[i], page->mark);
        if (owner == PW_OWNER_OTHER ||
            (owner == PW_OWNER_STRANGER && pw_fs_size(page->paths[i]) < 0))
            return false;
    }
    return !project || !is_linked_elsewhere(root, index, project);
}

static char *saved_path(const PwConfig *config, const char *path)
{
    return g_build_filename(config->state, SAVED_PAGES, path + strlen(config->root), NULL);
}

static bool is_strangers(const char *path)
{
    return pw_owner_of(path, PW_GENERATOR_INDEX) == PW_OWNER_STRANGER;
}

static bool save_page(const PwConfig *config, const char *index, const char *project,
                      PwBatch *batch, GError **error)
{
    g_autoptr(PwPage) page = pw_page_new(config->root, index, project);
    for (unsigned i = 0; i < PW_PAGE_FILES; i++) {
        g_autofree char *saved = saved_path(config, page->paths[i]);
        if (is_strangers(page->paths[i]) && !pw_batch_copy(batch, page->paths[i], saved, error))
            return false;
    }
    return true;
}

bool pw_takeover_save_pages(const PwConfig *config, const PwIndex *index, GError **error)
{
    g_autoptr(PwBatch) batch = pw_batch_new(config->state);
    g_autoptr(GPtrArray) projects = pw_text_sorted_keys(index->projects);
    PW_FOREACH(const char, project, projects)
        if (!save_page(config, index->name, project, batch, error))
            return false;
    return save_page(config, index->name, NULL, batch, error) && pw_batch_commit(batch, error);
}

char *pw_takeover_old_page(const PwConfig *config, const char *path)
{
    return is_strangers(path) ? g_strdup(path) : saved_path(config, path);
}
