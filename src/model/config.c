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
    g_strfreev(upstream->indexes);
}

void pw_upstream_free(PwUpstream *upstream)
{
    clear_upstream(upstream);
    g_free(upstream);
}

bool pw_upstream_is_one_page(const char *url)
{
    g_autofree char *path = g_ascii_strdown(url, (gssize)strcspn(url, "?"));
    return g_str_has_suffix(path, ".html") || g_str_has_suffix(path, ".htm");
}

static bool matches_any(char *const *patterns, const char *name)
{
    while (patterns && *patterns && !g_pattern_match_simple(*patterns, name))
        patterns++;
    return patterns && *patterns;
}

bool pw_upstream_serves_index(const PwUpstream *section, const char *index)
{
    return !*section->indexes || matches_any(section->indexes, index);
}

bool pw_upstream_names_project(const PwUpstream *upstream, const char *project)
{
    for (char **pattern = upstream->projects; pattern && *pattern; pattern++)
        if ((*pattern)[strspn(*pattern, "*")] && g_pattern_match_simple(*pattern, project))
            return true;
    return false;
}

PwAccelerator pw_index_accelerator(const PwIndexConfig *index)
{
    PwAccelerator cuda = {PW_ACCELERATOR_CUDA, index->cuda.major, index->cuda.minor, true};
    return cuda.major ? cuda : index->accelerator;
}

bool pw_index_is_sibling(const PwIndexConfig *index, const PwIndexConfig *other)
{
    g_autofree char *parent = g_path_get_dirname(index->name);
    g_autofree char *other_parent = g_path_get_dirname(other->name);
    return g_str_equal(parent, other_parent);
}

void pw_index_config_free(PwIndexConfig *index)
{
    g_free(index->name);
    g_strfreev(index->pins);
    g_free(index->upstream_url);
    g_clear_pointer(&index->upstreams, pw_upstreams_unref);
    g_clear_pointer(&index->targets, pw_targets_free);
    g_free(index->stage);
    g_free(index->incoming);
    pw_policy_clear(&index->policy);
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
    config->upstreams = g_ptr_array_new_with_free_func((GDestroyNotify)pw_upstream_free);
    config->indexes = g_ptr_array_new_with_free_func((GDestroyNotify)pw_index_config_free);
    config->unused_defaults = g_ptr_array_new_with_free_func(g_free);
    config->renames = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    config->destinations = g_ptr_array_new_with_free_func(free_destination);
    return config;
}

void pw_config_free(PwConfig *config)
{
    char *texts[] = {config->path,       config->directory,       config->root,
                     config->state,      config->block,           config->metrics,
                     config->public_url, config->net.proxy,       config->net.ca_bundle,
                     config->net.netrc,  config->net.client_cert, config->net.client_key};
    for (unsigned i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_free(config->advisories);
    clear_upstream(&config->upstream);
    g_free(config->title);
    g_free(config->stylesheet);
    g_strfreev(config->own);
    g_strfreev(config->url_hosts);
    g_ptr_array_unref(config->upstreams);
    g_ptr_array_unref(config->indexes);
    g_ptr_array_unref(config->unused_defaults);
    g_hash_table_unref(config->renames);
    g_ptr_array_unref(config->destinations);
    pw_policy_clear(&config->policy);
    g_free(config);
}

const PwIndexConfig *pw_config_index(const PwConfig *config, const char *name)
{
    PW_FOREACH(const PwIndexConfig, index, config->indexes)
        if (g_str_equal(index->name, name))
            return index;
    return NULL;
}

bool pw_config_owns(const PwConfig *config, const char *project)
{
    return matches_any(config->own, project);
}

PwUpstreams *pw_config_upstreams(const PwConfig *config, const PwIndexConfig *index,
                                 const char *project)
{
    PwUpstreams *found = pw_upstreams_borrowing();
    if (matches_any(config->own, project))
        return found;
    const PwUpstream *owner = NULL;
    PW_FOREACH(PwUpstream, upstream,
               index->upstreams ? &index->upstreams->untyped : config->upstreams) {
        bool serves =
            index->upstreams || (upstream->name && pw_upstream_serves_index(upstream, index->name));
        if (!serves || (upstream->name && !matches_any(upstream->projects, project)))
            continue;
        if (upstream->merge)
            pw_upstreams_append(found, upstream);
        else if (!owner)
            owner = upstream;
    }
    g_ptr_array_insert(&found->untyped, 0, (void *)(owner ?: &config->upstream));
    return found;
}

void pw_config_apply_policy(const PwConfig *config, PwProblems *problems)
{
    PW_FOREACH(PwProblem, problem, problems) {
        const PwIndexConfig *index =
            problem->index ? pw_config_index(config, problem->index) : NULL;
        problem->severity = pw_policy_judge(index ? &index->policy : &config->policy, problem);
    }
}
