#include "crawl/local_link.h"

#include "base/clock.h"
#include "base/fs.h"
#include "crawl/folder.h"
#include "crawl/href.h"

#include <sys/stat.h>

static char *file_at(const char *folder, const char *path)
{
    g_autofree char *whole = g_build_filename(folder, path, NULL);
    return pw_fs_size(whole) >= 0 ? g_steal_pointer(&whole) : NULL;
}

/* The site's top is `folder` or above it; or else the site serves `folder` or the root under some
 * prefix. The longest match counts. */
static char *search(const char *path, const char *folder, const char *root)
{
    g_autofree char *top = g_strdup(folder);
    char *found = NULL;
    for (char *slash; !(found = file_at(top, path)) && (slash = strrchr(top, '/'));)
        *slash = '\0';
    bool is_in_root = pw_fs_path_is_within(folder, root);
    for (const char *rest = path; !found && (rest = strchr(rest + 1, '/'));)
        found = file_at(folder, rest) ?: is_in_root ? file_at(root, rest) : NULL;
    return found;
}

static char *find_file(const PwLink *link, const char *folder, const PwConfig *config)
{
    g_autoptr(GUri) url = pw_href_parse(NULL, link->url);
    g_autofree char *path = url ? g_uri_unescape_string(g_uri_get_path(url), "/") : NULL;
    if (!path || *path != '/')
        return NULL;
    if (pw_href_is_local(url))
        return file_at("/", path) ?: search(path, folder, config->root);
    g_autofree char *site = g_strconcat(config->public_url ?: "", "/", NULL);
    if (config->public_url && g_str_has_prefix(link->url, site)) {
        g_autofree char *rest = g_uri_unescape_string(link->url + strlen(site), "/");
        return rest ? file_at(config->root, rest) : NULL;
    }
    /* It may be another site's file of the same name, which only a hash would show. */
    return pw_link_has_digest(link) ? search(path, folder, config->root) : NULL;
}

void pw_local_link_resolve(PwLink *link, const char *folder, const PwConfig *config)
{
    g_autofree char *path = find_file(link, folder, config);
    struct stat info;
    if (!path || stat(path, &info) != 0)
        return;
    g_free(link->url);
    link->url = g_filename_to_uri(path, NULL, NULL);
    g_clear_pointer(&link->secret_url, g_free);
    if (!pw_link_has_digest(link))
        pw_folder_describe_file(link, path);
    link->upload_time = link->upload_time ?: pw_clock_format(info.st_mtime);
}
