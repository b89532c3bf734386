#include "input/keys.h"

#include "base/text.h"
#include "input/location.h"
#include "input/values.h"
#include "model/gpu.h"
#include "model/url_hosts.h"

#define DEFAULT_PLATFORMS "linux_x86_64 linux_aarch64"
#define DEFAULT_PYTHONS "3.10 3.11 3.12 3.13 3.14"

typedef enum {
    TEXT,
    LIST,
    NUMBER,
    SWITCH,
    RATE,
    DURATION,
    KEEP,
    CUDA,
    GPUS,
    ACCELERATOR,
    TARGETS
} Type;

typedef struct {
    const char *section, *name;
    Type type;
    bool required;
    size_t offset;
    const char *fallback; /* the default, as it would be written; or NULL */
    /* For TEXT, and for each item of a LIST. */
    char *(*convert)(const char *text, const char *directory, GError **error);
    PwRange range; /* for a NUMBER */
} Key;

#define MIRROR(key, kind, field) "mirror", key, kind, .offset = offsetof(PwConfig, field)
#define UPSTREAM(key, kind, field) "upstream", key, kind, .offset = offsetof(PwUpstream, field)
#define INDEX(key, kind, field) "index", key, kind, .offset = offsetof(PwIndexConfig, field)
#define PUBLISH(key, kind, field) "publish", key, kind, .offset = offsetof(PwDestination, field)

static char *check_driver(const char *text, const char *directory G_GNUC_UNUSED, GError **error)
{
    return pw_driver_check(text, error) ? g_strdup(text) : NULL;
}

static char *denied_word(const char *text, const char *directory G_GNUC_UNUSED, GError **error)
{
    return pw_policy_parse_word(text, false, error);
}

static char *allowed_word(const char *text, const char *directory G_GNUC_UNUSED, GError **error)
{
    return pw_policy_parse_word(text, true, error);
}

static const Key keys[] = {
    {MIRROR("root", TEXT, root), .fallback = "public", .convert = pw_location_path},
    {MIRROR("state", TEXT, state), .fallback = "state", .convert = pw_location_path},
    {MIRROR("upstream", TEXT, upstream.url), .fallback = DEFAULT_UPSTREAM,
     .convert = pw_location_upstream},
    {"mirror", "platforms", .type = TARGETS},
    {"mirror", "pythons", .type = TARGETS},
    {MIRROR("jobs", NUMBER, net.jobs), .fallback = "8", .range = {1, 256, NULL}},
    {MIRROR("retries", NUMBER, net.retries), .fallback = "5", .range = {0, 100, NULL}},
    {MIRROR("timeout", NUMBER, net.timeout), .fallback = "30", .range = {1, 86400, NULL}},
    {MIRROR("wait", NUMBER, wait), .fallback = "0", .range = {0, PW_LONGEST_WAIT, NULL}},
    {MIRROR("rate_limit", RATE, net.rate_limit)},
    {MIRROR("proxy", TEXT, net.proxy), .convert = pw_location_proxy},
    {MIRROR("ca_bundle", TEXT, net.ca_bundle), .convert = pw_location_path},
    {MIRROR("client_cert", TEXT, net.client_cert), .convert = pw_location_path},
    {MIRROR("client_key", TEXT, net.client_key), .convert = pw_location_path},
    {MIRROR("url_hosts", LIST, url_hosts), .convert = pw_url_hosts_read},
    {MIRROR("own", LIST, own), .convert = pw_value_pattern},
    {MIRROR("netrc", TEXT, net.netrc), .convert = pw_location_path},
    {MIRROR("block", TEXT, block), .convert = pw_location_path},
    {MIRROR("advisories", TEXT, advisories), .convert = pw_location_path_or_url},
    {MIRROR("cooldown", DURATION, cooldown)},
    {MIRROR("deny", LIST, policy.deny), .convert = denied_word},
    {MIRROR("allow", LIST, policy.allow), .convert = allowed_word},
    {MIRROR("metrics", TEXT, metrics), .convert = pw_location_path},
    {MIRROR("public_url", TEXT, public_url), .convert = pw_location_public_url},
    {MIRROR("title", TEXT, title), .convert = pw_value_text},
    {MIRROR("stylesheet", TEXT, stylesheet), .convert = pw_location_path},

    {UPSTREAM("url", TEXT, url), .convert = pw_location_upstream, .required = true},
    {UPSTREAM("projects", LIST, projects), .convert = pw_value_pattern, .required = true},
    {UPSTREAM("indexes", LIST, indexes), .convert = pw_value_text},
    {UPSTREAM("merge", SWITCH, merge), .fallback = "no"},

    {INDEX("pins", LIST, pins), .convert = pw_location_path},
    {INDEX("upstream", TEXT, upstream_url), .convert = pw_location_upstream},
    {INDEX("cuda", CUDA, cuda)},
    {INDEX("accelerator", ACCELERATOR, accelerator)},
    {INDEX("dependencies", SWITCH, dependencies), .fallback = "yes"},
    {INDEX("sdists", SWITCH, sdists), .fallback = "no"},
    {INDEX("incoming", TEXT, incoming), .convert = pw_location_path},
    {INDEX("universal", SWITCH, universal), .fallback = "no"},
    {INDEX("cooldown", DURATION, cooldown)},
    {INDEX("keep", KEEP, keep), .fallback = "all"},
    {INDEX("max_age", DURATION, max_age)},
    {INDEX("replace", SWITCH, replace), .fallback = "no"},
    {INDEX("stage", TEXT, stage), .convert = pw_value_stage},
    {INDEX("frozen", SWITCH, frozen), .fallback = "no"},
    {INDEX("inspect", SWITCH, inspect), .fallback = "yes"},
    {INDEX("gpus", GPUS, gpus)},
    {INDEX("driver", TEXT, driver), .convert = check_driver},
    {INDEX("deny", LIST, policy.deny), .convert = denied_word},
    {INDEX("allow", LIST, policy.allow), .convert = allowed_word},
    {"index", "platforms", .type = TARGETS},
    {"index", "pythons", .type = TARGETS},

    {PUBLISH("to", TEXT, to), .convert = pw_location_destination, .required = true},
};

static bool belongs_to(const Key *key, const PwIniSection *section)
{
    return g_str_equal(key->section,
                       g_str_equal(section->kind, "defaults") ? "index" : section->kind);
}

static bool check_known(const PwIniSection *section, const PwIniEntry *entry, GError **error)
{
    const char *known[G_N_ELEMENTS(keys) + 1] = {NULL}, *elsewhere = NULL;
    size_t count = 0;
    for (const Key *key = keys; key < keys + G_N_ELEMENTS(keys); key++) {
        if (belongs_to(key, section))
            known[count++] = key->name;
        else if (g_str_equal(key->name, entry->key))
            elsewhere = key->section;
    }
    if (g_strv_contains(known, entry->key))
        return true;
    g_autofree char *hint =
        elsewhere ? g_strdup_printf("\nit is a key of [%s] sections", elsewhere) : g_strdup("");
    g_autofree char *nearest = pw_text_nearest_clause(entry->key, known);
    return pw_ini_fail(error, entry->place, "unknown key '%s' in [%s]%s%s", entry->key,
                       section->kind, nearest, hint);
}

static bool store(const Key *key, const char *text, void *field, const char *directory,
                  GError **error)
{
    switch (key->type) {
    case NUMBER:
        return pw_value_number(text, key->range, field, error);
    case SWITCH:
        return pw_value_switch(text, field, error);
    case RATE:
        return pw_value_rate(text, field, error);
    case DURATION:
        return pw_value_duration(text, field, error);
    case KEEP:
        return pw_value_keep(text, field, error);
    case CUDA:
        return pw_value_cuda(text, field, error);
    case ACCELERATOR:
        return pw_value_accelerator(text, field, error);
    default:
        *(char **)field = key->convert(text, directory, error);
        return *(char **)field != NULL;
    }
}

static bool fail_in(GError **error, PwIniPlace place, const char *key)
{
    pw_fail_prefix(error, "%s", key);
    return pw_ini_fail_at(error, place);
}

static bool read_single(const Key *key, const PwIniEntry *entry, void *field, const char *directory,
                        GError **error)
{
    g_autofree char *text = pw_ini_value(entry, error);
    return text &&
           (store(key, text, field, directory, error) || fail_in(error, entry->place, key->name));
}

static bool read_list(const Key *key, const PwIniEntry *entry, char ***list, const char *directory,
                      GError **error)
{
    bool paths = key->convert == pw_location_path;
    g_autoptr(GArray) items = paths ? pw_ini_items(entry, error) : pw_ini_words(entry);
    if (!items)
        return false;
    if (items->len == 0 && key->required)
        return pw_ini_fail(error, entry->place, "%s has no value; give at least one", key->name);
    *list = g_new0(char *, items->len + 1);
    for (unsigned i = 0; i < items->len; i++) {
        const PwIniText *item = &g_array_index(items, PwIniText, i);
        (*list)[i] = key->convert(item->text, directory, error);
        if (!(*list)[i])
            return fail_in(error, item->place, key->name);
    }
    return true;
}

static bool read_gpus(const PwIniEntry *entry, GPtrArray **field, GError **error)
{
    g_autoptr(GPtrArray) gpus = pw_gpus_new();
    PW_FOREACH_VALUE(const PwIniText, line, entry->lines)
        if (!pw_gpus_add(gpus, line->text, error))
            return fail_in(error, line->place, entry->key);
    *field = gpus->len > 0 ? g_steal_pointer(&gpus) : NULL;
    return true;
}

static bool read_key(const Key *key, const PwIniSection *section, void *field,
                     const char *directory, GError **error)
{
    const PwIniEntry *entry = pw_ini_find(section, key->name);
    if (entry && key->type == GPUS)
        return read_gpus(entry, field, error);
    if (entry)
        return key->type == LIST ? read_list(key, entry, field, directory, error)
                                 : read_single(key, entry, field, directory, error);
    if (key->required)
        return pw_ini_fail(error, section->place, "[%s %s] needs the key '%s'", section->kind,
                           section->name, key->name);
    if (key->type == LIST)
        *(char ***)field = g_new0(char *, 1);
    return !key->fallback || !*key->fallback ||
           store(key, key->fallback, field, directory, error) ||
           fail_in(error, section->place, key->name);
}

bool pw_keys_read(const PwIniSection *section, void *settings, const char *directory,
                  GError **error)
{
    for (unsigned i = 0; i < section->entries->len; i++)
        if (!check_known(section, section->entries->pdata[i], error))
            return false;
    for (const Key *key = keys; key < keys + G_N_ELEMENTS(keys); key++)
        if (key->type != TARGETS && belongs_to(key, section) &&
            !read_key(key, section, (char *)settings + key->offset, directory, error))
            return false;
    return true;
}

void pw_target_names_clear(PwTargetNames *names)
{
    g_strfreev(names->platforms);
    g_strfreev(names->pythons);
}

static char *check_platform(const char *text, const char *directory G_GNUC_UNUSED, GError **error)
{
    g_autoptr(PwPlatform) platform = pw_platform_parse(text, error);
    return platform ? g_strdup(pw_platform_text(platform)) : NULL;
}

static char *check_python(const char *text, const char *directory G_GNUC_UNUSED, GError **error)
{
    PwPython python;
    return pw_python_parse(text, &python, error) ? g_strdup(python.text) : NULL;
}

/* So that what each index inherits is no longer than its targets. */
static void drop_repeats(char **names)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    char **out = names;
    for (; *names; names++) {
        if (g_hash_table_contains(seen, *names))
            g_free(*names);
        else
            g_hash_table_add(seen, *out++ = *names);
    }
    *out = NULL;
}

static bool read_names(const Key *key, const PwIniSection *section, char **inherited, char ***names,
                       GError **error)
{
    const PwIniEntry *entry = pw_ini_find(section, key->name);
    if (!entry)
        *names = inherited ? g_strdupv(inherited) : g_strsplit(key->fallback, " ", -1);
    else if (!read_list(key, entry, names, NULL, error))
        return false;
    drop_repeats(*names);
    return true;
}

PwTargets *pw_keys_read_targets(const PwIniSection *section, const PwTargetNames *inherited,
                                PwTargetNames *names, GError **error)
{
    static const Key platforms = {.name = "platforms",
                                  .fallback = DEFAULT_PLATFORMS,
                                  .convert = check_platform,
                                  .required = true};
    static const Key pythons = {
        .name = "pythons", .fallback = DEFAULT_PYTHONS, .convert = check_python, .required = true};
    if (!read_names(&platforms, section, inherited ? inherited->platforms : NULL, &names->platforms,
                    error) ||
        !read_names(&pythons, section, inherited ? inherited->pythons : NULL, &names->pythons,
                    error))
        return NULL;
    PwTargets *targets = pw_targets_new((const char *const *)names->platforms,
                                        (const char *const *)names->pythons, error);
    if (!targets) {
        const PwIniEntry *entry = pw_ini_find(section, platforms.name);
        pw_ini_fail_at(error, (entry ? entry : pw_ini_find(section, pythons.name))->place);
    }
    return targets;
}
