/* Pairs each index with the URL or folder that it is imported from. */
#include "cli/commands.h"
#include "input/location.h"
#include "mirror/lookup.h"
#include "ops/import.h"

static bool has_one_star(const char *text)
{
    return strchr(text, '*') && strchr(text, '*') == strrchr(text, '*');
}

/* The URL from its path on. A "*" before that is no pattern: it may be part of a password. */
static const char *path_of(const char *url)
{
    const char *host = strstr(url, "://");
    return host ? host + 3 + strcspn(host + 3, "/") : url;
}

/* `url`, with what the "*" of `pattern` matches in `name` in place of its own. */
static char *fill_in(const char *url, const char *pattern, const char *name)
{
    const char *star = strchr(pattern, '*');
    if (!star)
        return g_strdup(url);
    int before = (int)(star - pattern), after = (int)strlen(star + 1);
    const char *own = strchr(path_of(url), '*');
    return g_strdup_printf("%.*s%.*s%s", (int)(own - url), url, (int)strlen(name) - before - after,
                           name + before, own + 1);
}

/* Whether `url` is the index's own folder `own`: as a path, as its index.html, or as it is served.
 */
static bool is_own_folder(const PwConfig *config, const char *index, const char *url,
                          const char *own)
{
    g_autoptr(GString) text = g_string_new(url);
    if (g_str_has_suffix(text->str, "/index.html"))
        g_string_truncate(text, text->len - strlen("index.html"));
    if (g_str_has_suffix(text->str, "/"))
        g_string_truncate(text, text->len - 1);
    g_autofree char *served = g_strconcat(config->public_url ?: "", "/", index, NULL);
    g_autofree char *path = g_filename_from_uri(text->str, NULL, NULL);
    return g_str_equal(text->str, served) ||
           (path && pw_location_is_within(path, own) && pw_location_is_within(own, path));
}

static bool add_import(PwConfig *config, const PwIndexConfig *index, const char *text,
                       GArray *imports, GError **error)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *url = pw_location_upstream(text, here, error);
    if (!url)
        return pw_fail_prefix(error, "the URL to import");
    g_autofree char *own = g_build_filename(config->root, index->name, NULL);
    PwImport import = {index, g_new0(PwUpstream, 1), is_own_folder(config, index->name, url, own)};
    import.source->url =
        import.is_in_place ? g_filename_to_uri(own, NULL, NULL) : g_steal_pointer(&url);
    g_ptr_array_add(config->upstreams, import.source);
    g_array_append_val(imports, import);
    return true;
}

/* A run's arguments are stored in the database, so the URL must lose its login and query. */
static void drop_credentials(char **url)
{
    g_autoptr(GUri) parsed =
        g_uri_parse(*url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL);
    if (!parsed)
        return;
    g_free(*url);
    *url = g_uri_to_string_partial(parsed, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY);
}

bool pw_command_import(PwCli *cli, GError **error)
{
    g_autofree char *pattern = g_strdup(cli->args[0]);
    const char *url = cli->args[1];
    if (g_str_has_suffix(pattern, "/"))
        pattern[strlen(pattern) - 1] = '\0';
    if (!*url)
        return pw_fail(error, PW_ERROR_USAGE, "the URL to import is empty");
    if (strchr(pattern, '*') && !(has_one_star(pattern) && has_one_star(path_of(url))))
        return pw_fail(error, PW_ERROR_USAGE,
                       "each index needs a URL of its own\n"
                       "give both one '*', as in 'nightly/*' '/srv/whl/nightly/*'");
    g_autoptr(GPtrArray) indexes =
        pw_lookup_all_configured(cli->config, (char *[]){pattern, NULL}, error);
    g_autoptr(GArray) imports = g_array_new(false, false, sizeof(PwImport));
    PW_FOREACH(const PwIndexConfig, index, indexes) {
        g_autofree char *own = fill_in(url, pattern, index->name);
        if (!add_import(cli->config, index, own, imports, error))
            return false;
    }
    drop_credentials(&cli->args[1]);
    return indexes && pw_cli_open(cli, error) && pw_import(cli->mirror, imports, error);
}
