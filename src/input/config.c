#include "input/config.h"

#include "base/fs.h"
#include "base/text.h"
#include "input/keys.h"
#include "input/location.h"
#include "input/values.h"
#include "pep/name.h"
#include "pep/scan.h"

#include <limits.h>
#include <stdlib.h>

#define LOCAL_CONFIG "pinwheel.conf"
#define SYSTEM_CONFIG SYSCONFDIR "/pinwheel/pinwheel.conf"

typedef struct {
    PwConfig *config;
    PwTargetNames *targets; /* those of [mirror] */
    GPtrArray *defaults;    /* the PwIniSection of each [defaults] */
} Reader;

static bool check_state(const PwConfig *config, const PwIniSection *section, GError **error)
{
    if (!pw_location_is_within(config->state, config->root))
        return true;
    const PwIniEntry *entry = pw_ini_find(section, "state");
    entry = entry ? entry : pw_ini_find(section, "root");
    return pw_ini_fail(error, entry ? entry->place : section->place,
                       "state (%s) is inside root (%s), where it would be served; move it outside",
                       config->state, config->root);
}

static bool check_client_key(const PwNetConfig *net, const PwIniSection *section, GError **error)
{
    return !net->client_key || net->client_cert ||
           pw_ini_fail(error, pw_ini_find(section, "client_key")->place,
                       "client_key needs its certificate; name that in client_cert");
}

static bool check_policy(const PwIniSection *section, const PwPolicy *policy, GError **error)
{
    const char *word = pw_policy_contradiction(policy);
    return !word || pw_ini_fail(error, pw_ini_find(section, "allow")->place,
                                "%s is both denied and allowed; take one of them out", word);
}

static bool read_mirror(Reader *reader, const PwIniSection *section, GError **error)
{
    if (!pw_keys_read(section, reader->config, reader->config->directory, error) ||
        !check_policy(section, &reader->config->policy, error))
        return false;
    g_autoptr(PwTargets) targets = pw_keys_read_targets(section, NULL, reader->targets, error);
    return targets && check_state(reader->config, section, error) &&
           check_client_key(&reader->config->net, section, error);
}

static bool read_upstream(Reader *reader, const PwIniSection *section, GError **error)
{
    PwUpstream *upstream = g_new0(PwUpstream, 1);
    g_ptr_array_add(reader->config->upstreams, upstream);
    upstream->name = g_strdup(section->name);
    return pw_keys_read(section, upstream, reader->config->directory, error);
}

/* A key overrides the name, and `cuda = none` leaves any other accelerator as it is. */
static bool settle_accelerator(PwIndexConfig *index, const PwIniSection *section, GError **error)
{
    const PwIniEntry *key = pw_ini_find(section, "accelerator");
    bool has_cuda_key = pw_ini_find(section, "cuda") != NULL;
    PwAccelerator named = key ? index->accelerator : pw_accelerator_of_index(index->name);
    bool is_cuda = named.kind == PW_ACCELERATOR_CUDA;
    PwCuda cuda = is_cuda ? (PwCuda){named.major, named.minor} : (PwCuda){0};
    if (key && has_cuda_key && (cuda.major != index->cuda.major || cuda.minor != index->cuda.minor))
        return pw_ini_fail(error, key->place, "accelerator and cuda disagree; keep one of them");
    index->cuda = has_cuda_key ? index->cuda : cuda;
    index->accelerator = is_cuda ? (PwAccelerator){0} : named;
    return true;
}

/* Indexes with the same `upstream` share one, so that each of its pages is read once. */
static void find_upstreams(PwConfig *config, PwIndexConfig *index)
{
    PwUpstream *own = NULL;
    index->upstreams = pw_upstreams_borrowing();
    PW_FOREACH(PwUpstream, upstream, config->upstreams) {
        if (upstream->name && pw_upstream_serves_index(upstream, index->name))
            pw_upstreams_append(index->upstreams, upstream);
        else if (!upstream->name && g_strcmp0(upstream->url, index->upstream_url) == 0)
            own = upstream;
    }
    if (!own && index->upstream_url) {
        own = g_new0(PwUpstream, 1);
        own->url = g_strdup(index->upstream_url);
        g_ptr_array_add(config->upstreams, own);
    }
    if (own)
        pw_upstreams_append(index->upstreams, own);
}

static bool read_index_keys(Reader *reader, const PwIniSection *section, PwIndexConfig *index,
                            GError **error)
{
    index->name = g_strdup(section->name);
    index->policy.mirror = &reader->config->policy;
    index->cooldown = reader->config->cooldown;
    if (!pw_keys_read(section, index, reader->config->directory, error) ||
        !settle_accelerator(index, section, error))
        return false;
    g_auto(PwTargetNames) names = {0};
    index->targets = pw_keys_read_targets(section, reader->targets, &names, error);
    return index->targets != NULL;
}

/* Read here as if it were an index, so that a fault shows even while no index takes that key. */
static bool read_defaults(Reader *reader, const PwIniSection *section, GError **error)
{
    g_autoptr(PwIndexConfig) trial = g_new0(PwIndexConfig, 1);
    g_ptr_array_add(reader->defaults, (void *)section);
    g_ptr_array_add(reader->config->unused_defaults, g_strdup(section->name));
    return read_index_keys(reader, section, trial, error) &&
           check_policy(section, &trial->policy, error);
}

/* `cuda` and `accelerator` are two ways to say one thing. */
static bool is_settled(const PwIniSection *section, const char *key)
{
    if (g_str_equal(key, "cuda") || g_str_equal(key, "accelerator"))
        return pw_ini_find(section, "cuda") || pw_ini_find(section, "accelerator");
    return pw_ini_find(section, key) != NULL;
}

static void inherit(PwIniSection *merged, const PwIniSection *section)
{
    unsigned first = merged->entries->len;
    PW_FOREACH(PwIniEntry, entry, section->entries)
        if (!is_settled(merged, entry->key))
            g_ptr_array_add(merged->entries, entry);
    for (unsigned i = first; i < merged->entries->len; i++) {
        PwIniEntry *entry = g_ptr_array_index(merged->entries, i);
        g_hash_table_insert(merged->by_key, entry->key, entry);
    }
}

/* Where `deny` and `allow` come from two sections, the one that was inherited first wins. */
static bool settle_policy(const PwIniSection *merged, const GPtrArray *sections, PwPolicy *policy,
                          GError **error)
{
    PW_FOREACH(const PwIniSection, section, sections) {
        bool denies = pw_ini_find(section, "deny"), allows = pw_ini_find(section, "allow");
        if (denies != allows)
            pw_policy_settle(policy, denies);
        if (denies || allows)
            break;
    }
    return check_policy(merged, policy, error);
}

/* A sync deletes from the folder, so it must be nothing else, and serve one index alone. */
static bool check_incoming(const PwConfig *config, const PwIndexConfig *index,
                           const PwIniSection *section, GError **error)
{
    if (!index->incoming)
        return true;
    PwIniPlace place = pw_ini_find(section, "incoming")->place;
    if (pw_location_is_within(index->incoming, config->root) ||
        pw_location_is_within(index->incoming, config->state))
        return pw_ini_fail(error, place, "incoming: %s is inside root or state; move it outside",
                           index->incoming);
    PW_FOREACH(const PwIndexConfig, other, config->indexes)
        if (other != index && other->incoming &&
            (pw_location_is_within(index->incoming, other->incoming) ||
             pw_location_is_within(other->incoming, index->incoming)))
            return pw_ini_fail(error, place,
                               "incoming: %s and %s share a folder; give each index its own",
                               other->name, index->name);
    return true;
}

/* A sync would delete the upstream's wheels. */
static bool check_incoming_is_no_upstream(const PwConfig *config, const char *file, GError **error)
{
    PW_FOREACH(const PwUpstream, upstream, config->upstreams) {
        g_autofree char *folder = g_filename_from_uri(upstream->url, NULL, NULL);
        PW_FOREACH(const PwIndexConfig, index, folder ? config->indexes : NULL)
            if (index->incoming && pw_location_is_within(index->incoming, folder) &&
                pw_location_is_within(folder, index->incoming))
                return pw_fail(error, PW_ERROR_USAGE,
                               "%s: the incoming folder of %s is an upstream too, and a sync would "
                               "empty it; choose another",
                               file, index->name);
    }
    return true;
}

static bool read_index(Reader *reader, const PwIniSection *section, GError **error)
{
    if (!pw_location_check_index_name(section->name, error))
        return pw_ini_fail_at(error, section->place);
    g_autoptr(GPtrArray) sections = g_ptr_array_new();
    g_ptr_array_add(sections, (void *)section);
    GPtrArray *unused = reader->config->unused_defaults;
    PW_FOREACH(PwIniSection, defaults, reader->defaults) {
        unsigned position;
        if (!g_pattern_match_simple(defaults->name, section->name))
            continue;
        g_ptr_array_add(sections, defaults);
        if (g_ptr_array_find_with_equal_func(unused, defaults->name, g_str_equal, &position))
            g_ptr_array_remove_index(unused, position);
    }
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    PwIniSection merged = {section->place, section->kind, section->name, entries, by_key};
    PW_FOREACH(const PwIniSection, part, sections)
        inherit(&merged, part);

    PwIndexConfig *index = g_new0(PwIndexConfig, 1);
    g_ptr_array_add(reader->config->indexes, index);
    if (!read_index_keys(reader, &merged, index, error) ||
        !settle_policy(&merged, sections, &index->policy, error) ||
        !check_incoming(reader->config, index, &merged, error))
        return false;
    find_upstreams(reader->config, index);
    return true;
}

/* Why the tree cannot be copied to that folder, or NULL. */
static const char *overlap(const PwConfig *config, const char *folder)
{
    if (pw_location_is_within(folder, config->root))
        return "is inside root, which is what gets copied";
    if (pw_location_is_within(config->root, folder))
        return "holds root, which is what gets copied";
    PW_FOREACH(const PwIndexConfig, index, config->indexes)
        if (index->incoming && pw_location_is_within(index->incoming, folder))
            return "holds an incoming folder, which must not be served";
    return pw_location_is_within(config->state, folder) ? "holds state, which must not be served"
                                                        : NULL;
}

static bool read_publish(Reader *reader, const PwIniSection *section, GError **error)
{
    PwDestination *destination = g_new0(PwDestination, 1);
    g_ptr_array_add(reader->config->destinations, destination);
    destination->name = g_strdup(section->name);
    if (!pw_keys_read(section, destination, reader->config->directory, error))
        return false;
    const char *fault = *destination->to == '/' ? overlap(reader->config, destination->to) : NULL;
    return !fault || pw_ini_fail(error, pw_ini_find(section, "to")->place,
                                 "to: %s %s; choose another folder", destination->to, fault);
}

static bool read_rename(GHashTable *renames, const PwIniEntry *entry, GError **error)
{
    g_autofree char *value = pw_ini_value(entry, error);
    if (!value)
        return false;
    const char *suspect = pw_name_is_valid(entry->key) ? value : entry->key;
    if (!pw_name_is_valid(suspect)) {
        pw_scan_expected(error, "a project's name", suspect);
        return pw_ini_fail_at(error, entry->place);
    }
    return g_hash_table_insert(renames, pw_name_normalize(entry->key), pw_name_normalize(value)) ||
           pw_ini_fail(error, entry->place,
                       "the key '%s' is repeated, in another spelling of that name", entry->key);
}

/* `walks` holds, for each name that was passed, the entry from which it was reached. */
static bool check_no_cycle(GHashTable *renames, GHashTable *walks, const PwIniEntry *entry,
                           GError **error)
{
    g_autofree char *start = pw_name_normalize(entry->key);
    char *name = g_hash_table_lookup(renames, start);
    for (; name && !g_hash_table_contains(walks, name); name = g_hash_table_lookup(renames, name))
        g_hash_table_insert(walks, name, (void *)entry);
    return !name || g_hash_table_lookup(walks, name) != entry ||
           pw_ini_fail(error, entry->place,
                       "the renames from %s form a cycle that comes back to %s; remove one", start,
                       name);
}

static bool read_renames(Reader *reader, const PwIniSection *section, GError **error)
{
    for (unsigned i = 0; i < section->entries->len; i++)
        if (!read_rename(reader->config->renames, section->entries->pdata[i], error))
            return false;
    g_autoptr(GHashTable) walks = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < section->entries->len; i++)
        if (!check_no_cycle(reader->config->renames, walks, section->entries->pdata[i], error))
            return false;
    return true;
}

typedef struct {
    const char *kind;
    const char *example_name; /* NULL if it takes no name */
    bool (*read)(Reader *reader, const PwIniSection *section, GError **error);
} SectionKind;

/* In the order in which they are read: the others build on [mirror]. */
static const SectionKind kinds[] = {
    {"mirror", NULL, read_mirror},
    {"upstream", "nvidia", read_upstream},
    {"defaults", "nightly/*", read_defaults},
    {"index", "nightly/cu130", read_index},
    {"renames", NULL, read_renames},
    {"publish", "cdn", read_publish},
};

static bool check_name(const PwIniSection *section, const SectionKind *kind, GError **error)
{
    if (!kind->example_name)
        return !section->name ||
               pw_ini_fail(error, section->place, "[%s] takes no name", kind->kind);
    return (section->name && *section->name) ||
           pw_ini_fail(error, section->place, "this section needs a name, as in [%s %s]",
                       kind->kind, kind->example_name);
}

static bool check_title(const PwIniSection *section, GError **error)
{
    const char *known[G_N_ELEMENTS(kinds) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_str_equal(kinds[i].kind, section->kind))
            return check_name(section, &kinds[i], error);
        known[i] = kinds[i].kind;
    }
    g_autofree char *nearest = pw_text_nearest_clause(section->kind, known);
    return pw_ini_fail(error, section->place,
                       "unknown section [%s]%s\n"
                       "there are [mirror], [index NAME], [defaults PATTERN], [upstream NAME], "
                       "[renames] and [publish NAME]",
                       section->kind, nearest);
}

static bool read_default_mirror(Reader *reader, const char *file, GError **error)
{
    g_autoptr(GBytes) empty = g_bytes_new_static("[mirror]", strlen("[mirror]"));
    g_autoptr(GPtrArray) sections = pw_ini_parse(empty, file, error);
    return read_mirror(reader, sections->pdata[0], error);
}

static bool read_sections(Reader *reader, const GPtrArray *sections, const char *file,
                          GError **error)
{
    for (unsigned i = 0; i < sections->len; i++)
        if (!check_title(sections->pdata[i], error))
            return false;
    for (const SectionKind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        PW_FOREACH(const PwIniSection, section, sections)
            if (g_str_equal(section->kind, kind->kind) && !kind->read(reader, section, error))
                return false;
        if (!reader->config->root && !read_default_mirror(reader, file, error))
            return false;
    }
    return check_incoming_is_no_upstream(reader->config, file, error);
}

/* With its links followed, so that a ".." in the config leads where it does in a shell. */
static char *directory_of(const char *path)
{
    g_autofree char *written = g_path_get_dirname(path);
    char real[PATH_MAX];
    return g_canonicalize_filename(realpath(written, real) ? real : written, NULL);
}

static void *fail_as_usage(GError **error)
{
    if (error && *error) {
        (*error)->domain = PW_ERROR;
        (*error)->code = PW_ERROR_USAGE;
    }
    return NULL;
}

PwConfig *pw_config_parse(GBytes *content, const char *path, GError **error)
{
    g_autoptr(PwConfig) config = pw_config_new();
    g_autofree char *filename = g_path_get_basename(path);
    config->directory = directory_of(path);
    config->path = g_build_filename(config->directory, filename, NULL);
    g_autoptr(GPtrArray) sections = pw_ini_parse(content, path, error);
    g_auto(PwTargetNames) targets = {0};
    g_autoptr(GPtrArray) defaults = g_ptr_array_new();
    Reader reader = {config, &targets, defaults};
    if (!sections || !read_sections(&reader, sections, path, error))
        return fail_as_usage(error);
    return g_steal_pointer(&config);
}

static const char *find_config(GError **error)
{
    const char *named = g_getenv("PINWHEEL_CONFIG");
    if (named && *named)
        return named;
    if (g_file_test(LOCAL_CONFIG, G_FILE_TEST_EXISTS))
        return LOCAL_CONFIG;
    if (!pw_fs_is_absent(SYSTEM_CONFIG))
        return SYSTEM_CONFIG;
    pw_fail(error, PW_ERROR_USAGE,
            "there is no config at ./" LOCAL_CONFIG " or " SYSTEM_CONFIG "\n"
            "name one with -c FILE or PINWHEEL_CONFIG, or write one with `pinwheel init`");
    return NULL;
}

PwConfig *pw_config_read(const char *path, GError **error)
{
    const char *file = path ? path : find_config(error);
    g_autoptr(GBytes) content = file ? pw_fs_read(file, PW_CONFIG_MAX_SIZE, error) : NULL;
    return content ? pw_config_parse(content, file, error) : fail_as_usage(error);
}

bool pw_config_set_upstream(PwConfig *config, const char *upstream, GError **error)
{
    if (!*upstream)
        return pw_fail(error, PW_ERROR_USAGE, "--upstream is empty; give a URL or a folder");
    g_autofree char *url = pw_location_upstream(upstream, NULL, error);
    if (!url) {
        fail_as_usage(error);
        return pw_fail_prefix(error, "--upstream");
    }
    pw_text_set(&config->upstream.url, url);
    return true;
}
