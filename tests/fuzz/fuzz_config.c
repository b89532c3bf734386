/* A config. What is accepted keeps the promises of model/config.h; what is not has a place. */
#include "fuzz.h"

#include "input/config.h"

#define PATH "/nonexistent/pinwheel.conf"

static void check_index(const PwConfig *config, const PwIndexConfig *index)
{
    g_autofree char *folder = g_canonicalize_filename(index->name, "/root");
    g_assert_true(g_str_has_prefix(folder, "/root/"));
    g_assert_cmpstr(folder + strlen("/root/"), ==, index->name);
    g_assert_false(g_str_has_prefix(index->name, "packages/"));
    g_assert_true(pw_config_index(config, index->name) == index);
    g_assert_cmpuint(pw_targets_count(index->targets), >, 0);
    g_assert_cmpuint(pw_targets_count(index->targets), <=, PW_MAX_TARGETS);
    for (char **path = index->pins; *path; path++)
        g_assert_true(g_path_is_absolute(*path));
}

static void check_renames_end(GHashTable *renames)
{
    g_autoptr(GList) names = g_hash_table_get_keys(renames);
    for (const GList *start = names; start; start = start->next) {
        unsigned steps = 0;
        for (const char *name = start->data; name; name = g_hash_table_lookup(renames, name))
            g_assert_cmpuint(steps++, <=, g_hash_table_size(renames));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) content = g_bytes_new_static(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(PwConfig) config = pw_config_parse(content, PATH, &error);
    if (!fuzz_parsed(config, error)) {
        g_assert_true(pw_error_is(error, PW_ERROR_USAGE));
        g_assert_true(g_str_has_prefix(error->message, PATH ":"));
        return 0;
    }
    g_assert_true(g_path_is_absolute(config->root) && g_path_is_absolute(config->state));
    g_assert_cmpstr(config->root, !=, config->state);
    g_assert_cmpuint(config->net.jobs, >, 0);
    for (unsigned i = 0; i < config->indexes->len; i++)
        check_index(config, config->indexes->pdata[i]);
    PW_FOREACH(const PwUpstream, upstream, config->upstreams)
        g_assert_true(upstream->url && upstream->projects[0]);
    check_renames_end(config->renames);
    return 0;
}
