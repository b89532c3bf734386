#include "input/location.h"

#include "base/fs.h"
#include "base/text.h"
#include "model/config.h"
#include "model/layout.h"

#include <limits.h>
#include <stdlib.h>

#define LONGEST_INDEX_NAME 200

static bool check_not_url(const char *text, GError **error)
{
    return !strstr(text, "://") || pw_fail(error, PW_ERROR_USAGE, "expected a path, not a URL");
}

char *pw_location_path(const char *text, const char *directory, GError **error)
{
    if (!check_not_url(text, error))
        return NULL;
    bool at_home = g_str_equal(text, "~") || g_str_has_prefix(text, "~/");
    g_autofree char *expanded = g_strconcat(at_home ? g_get_home_dir() : "", text + at_home, NULL);
    g_autofree char *path = g_canonicalize_filename(expanded, directory);
    if (strlen(path) >= PATH_MAX) {
        pw_fail(error, PW_ERROR_USAGE, "the path is longer than the limit of %d bytes", PATH_MAX);
        return NULL;
    }
    return g_strdup(path + g_str_has_prefix(path, "//"));
}

/* What is wrong with a remote URL, or NULL. */
static const char *url_fault(const char *text, GUri *url)
{
    const char *host = url ? g_uri_get_host(url) : NULL;
    if (!host || !*host || strchr(host, '@') || strpbrk(text, " \t"))
        return "this is no valid URL\n"
               "write a space as %20, and in a password @ / ? # % as %40 %2F %3F %23 %25";
    if ((g_uri_get_query(url) && !pw_upstream_is_one_page(g_uri_get_path(url))) ||
        g_uri_get_fragment(url))
        return "the URL cannot have a '?' or a '#'; in a password, write them as %3F and %23";
    return NULL;
}

static GUri *parse_remote(const char *text, const char *const *schemes, GError **error)
{
    const char *scheme = g_uri_peek_scheme(text);
    if (!scheme || !g_strv_contains(schemes, scheme)) {
        g_autofree char *known = g_strjoinv("://, ", (char **)schemes);
        pw_fail(error, PW_ERROR_USAGE, "unsupported URL scheme; use one of %s://", known);
        return NULL;
    }
    g_autoptr(GUri) url = g_uri_parse(text, G_URI_FLAGS_ENCODED, NULL);
    const char *fault = url_fault(text, url);
    if (fault)
        pw_fail(error, PW_ERROR_USAGE, "%s", fault);
    return fault ? NULL : g_steal_pointer(&url);
}

static char *with_lower_case_scheme(const char *text)
{
    char *url = g_strdup(text);
    for (char *at = url; *at != ':'; at++)
        *at = g_ascii_tolower(*at);
    return url;
}

bool pw_location_is_file_url(const char *text)
{
    return g_ascii_strncasecmp(text, "file:", strlen("file:")) == 0;
}

static char *folder_url(const char *text, const char *directory, GError **error)
{
    g_autofree char *host = NULL;
    g_autofree char *written =
        pw_location_is_file_url(text) ? g_filename_from_uri(text, &host, NULL) : g_strdup(text);
    if (!written || (host && !g_str_equal(host, "localhost"))) {
        pw_fail(error, PW_ERROR_USAGE,
                "this is no valid file URL; write file:///absolute/path, or just the path");
        return NULL;
    }
    g_autofree char *path = pw_location_path(written, directory, error);
    return path ? g_filename_to_uri(path, NULL, error) : NULL;
}

static const char *const index_schemes[] = {"https", "http", "file", NULL};

char *pw_location_upstream(const char *text, const char *directory, GError **error)
{
    bool has_scheme = text[strcspn(text, ":/")] == ':';
    if (!has_scheme || pw_location_is_file_url(text))
        return folder_url(text, directory, error);
    g_autoptr(GUri) url = parse_remote(text, index_schemes, error);
    return url ? with_lower_case_scheme(text) : NULL;
}

char *pw_location_path_or_url(const char *text, const char *directory, GError **error)
{
    g_autofree char *url = pw_location_upstream(text, directory, error);
    return url && pw_location_is_file_url(url) ? g_filename_from_uri(url, NULL, error)
                                               : g_steal_pointer(&url);
}

char *pw_location_proxy(const char *text, const char *directory G_GNUC_UNUSED, GError **error)
{
    static const char *const schemes[] = {"http",   "https",   "socks4", "socks4a",
                                          "socks5", "socks5h", NULL};
    g_autofree char *whole = g_strconcat(strstr(text, "://") ? "" : "http://", text, NULL);
    g_autoptr(GUri) url = parse_remote(whole, schemes, error);
    return url ? with_lower_case_scheme(whole) : NULL;
}

static char *remote_public_url(const char *text, GError **error)
{
    g_autoptr(GUri) url = parse_remote(text, index_schemes, error);
    if (url && g_uri_get_userinfo(url)) {
        pw_fail(error, PW_ERROR_USAGE, "this URL is shown on pages, so leave out its credentials");
        return NULL;
    }
    return url ? with_lower_case_scheme(text) : NULL;
}

char *pw_location_public_url(const char *text, const char *directory, GError **error)
{
    char *url = pw_location_is_file_url(text) ? folder_url(text, directory, error)
                                              : remote_public_url(text, error);
    for (size_t length = url ? strlen(url) : 0; length > 0 && url[length - 1] == '/'; length--)
        url[length - 1] = '\0';
    return url;
}

char *pw_location_destination(const char *text, const char *directory, GError **error)
{
    const char *colon = text + strcspn(text, ":/");
    if (*colon != ':')
        return pw_location_path(text, directory, error);
    bool is_url = g_uri_peek_scheme(text) && g_str_has_prefix(colon, "://");
    if (is_url || *text == '-') {
        pw_fail(error, PW_ERROR_USAGE,
                "expected a folder, or an rclone remote as in s3:bucket/path, with no '//'");
        return NULL;
    }
    return g_strdup(text);
}

bool pw_location_is_within(const char *path, const char *folder)
{
    g_autofree char *inner = pw_fs_real_path(path);
    g_autofree char *outer = pw_fs_real_path(folder);
    return pw_fs_path_is_within(inner, outer);
}

/* What is wrong with one folder of an index's name, or NULL. */
static const char *part_fault(const char *part, bool first)
{
    g_autofree char *lower = g_ascii_strdown(part, -1);
    if (!*part)
        return "it must be a relative path, with no '/' at its start or end and no '//'";
    if (*part == '.')
        return "no part of it may be '..' or start with a dot";
    if (first && g_strv_contains(pw_layout_own_folders, lower))
        return "pinwheel keeps its own files in packages and browse";
    if (g_strv_contains(pw_layout_page_files, lower))
        return "no part of it may have the name of a page, such as index.html";
    return NULL;
}

static const char *name_fault(const char *name)
{
    g_autofree char *printable = pw_text_printable(name);
    if (!g_str_equal(printable, name))
        return "it has a control character";
    if (strchr(name, '\\'))
        return "its folders are separated by '/', not by a backslash";
    if (strchr(name, '@'))
        return "commands read '@' as the start of a snapshot's number";
    if (strchr(name, '*'))
        return "commands read '*' as a pattern\nfor keys that indexes share, use [defaults "
               "PATTERN]. If an index has that name already, rename its section, and `promote` "
               "the old name to the new";
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    const char *fault = NULL;
    for (char **part = parts; *part && !fault; part++)
        fault = part_fault(*part, part == parts);
    return fault;
}

bool pw_location_check_index_name(const char *name, GError **error)
{
    if (strlen(name) > LONGEST_INDEX_NAME)
        return pw_fail(error, PW_ERROR_USAGE, "the index name is longer than the limit of %d bytes",
                       LONGEST_INDEX_NAME);
    const char *fault = name_fault(name);
    return !fault ||
           pw_fail(error, PW_ERROR_USAGE, "'%s' cannot be an index name: %s", name, fault);
}
