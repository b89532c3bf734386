#include "model/config.h"

#define DIGITS "0123456789"

/* In "cu130" the major has two digits, but for the old "cu92"; "cu13" and "13" mean 13.0. */
bool pw_cuda_parse(const char *text, PwCuda *cuda, GError **error)
{
    const char *major = text + (g_ascii_strncasecmp(text, "cu", 2) == 0 ? 2 : 0);
    size_t digits = strspn(major, DIGITS);
    bool dotted = major[digits] == '.';
    size_t major_digits = dotted ? digits : MIN(digits, *major >= '8' ? 1U : 2U);
    const char *minor = major + major_digits + dotted;
    size_t minor_digits = strspn(minor, DIGITS);
    if (major_digits < 1 || major_digits > 2 || *major == '0' || minor_digits > 2 ||
        minor[minor_digits] || (dotted && !minor_digits))
        return pw_fail(error, PW_ERROR_INVALID,
                       "'%s' is not a CUDA version; give a major and a minor, such as 13.0", text);
    g_autofree char *major_text = g_strndup(major, major_digits);
    cuda->major = (unsigned)g_ascii_strtoull(major_text, NULL, 10);
    cuda->minor = (unsigned)g_ascii_strtoull(minor, NULL, 10);
    return true;
}

char *pw_cuda_text(PwCuda cuda)
{
    return cuda.major ? g_strdup_printf("%u.%u", cuda.major, cuda.minor) : NULL;
}

static void clear_upstream(PwUpstream *upstream)
{
    g_free(upstream->name);
    g_free(upstream->url);
    g_strfreev(upstream->projects);
}

static void free_upstream(void *data)
{
    clear_upstream(data);
    g_free(data);
}

static void free_index(void *data)
{
    PwIndexConfig *index = data;
    g_free(index->name);
    g_strfreev(index->pins);
    g_clear_pointer(&index->targets, pw_targets_free);
    g_free(index->stage);
    g_clear_pointer(&index->gpus, g_ptr_array_unref);
    g_free(index->driver);
    g_free(index);
}

static void free_destination(void *data)
{
    PwDestination *destination = data;
    g_free(destination->name);
    g_free(destination->to);
    g_free(destination);
}

PwConfig *pw_config_new(void)
{
    PwConfig *config = g_new0(PwConfig, 1);
    config->upstreams = g_ptr_array_new_with_free_func(free_upstream);
    config->indexes = g_ptr_array_new_with_free_func(free_index);
    config->renames = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    config->destinations = g_ptr_array_new_with_free_func(free_destination);
    return config;
}

void pw_config_free(PwConfig *config)
{
    char *texts[] = {config->path,       config->directory, config->root,
                     config->state,      config->block,     config->metrics,
                     config->public_url, config->net.proxy, config->net.ca_bundle,
                     config->net.netrc};
    for (unsigned i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    clear_upstream(&config->upstream);
    g_ptr_array_unref(config->upstreams);
    g_ptr_array_unref(config->indexes);
    g_hash_table_unref(config->renames);
    g_ptr_array_unref(config->destinations);
    g_free(config);
}

const PwIndexConfig *pw_config_index(const PwConfig *config, const char *name)
{
    PW_FOREACH(const PwIndexConfig, index, config->indexes)
        if (g_str_equal(index->name, name))
            return index;
    return NULL;
}

const PwUpstream *pw_config_upstream(const PwConfig *config, const char *project)
{
    PW_FOREACH(const PwUpstream, upstream, config->upstreams)
        for (char **pattern = upstream->projects; *pattern; pattern++)
            if (g_pattern_match_simple(*pattern, project))
                return upstream;
    return &config->upstream;
}
