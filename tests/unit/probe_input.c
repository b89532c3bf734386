#include "probe.h"

#include "base/fs.h"
#include "input/config.h"
#include "input/pins.h"

static json_t *map(const GPtrArray *items, json_t *(*describe)(const void *item))
{
    json_t *array = json_array();
    for (unsigned i = 0; i < items->len; i++)
        json_array_append_new(array, describe(items->pdata[i]));
    return array;
}

static json_t *describe_platform(const void *item)
{
    return json_string(pw_platform_text(item));
}

static json_t *describe_index(const void *item)
{
    const PwIndexConfig *index = item;
    g_autofree char *cuda = pw_cuda_text(index->cuda);
    json_t *pythons = json_array();
    for (unsigned i = 0; i < index->targets->pythons->len; i++)
        json_array_append_new(pythons, json_string(pw_targets_python(index->targets, i)->text));
    return json_pack("{ss so ss? sb sb sb si ss so so}", "name", index->name, "pins",
                     strings(index->pins), "cuda", cuda, "dependencies", index->dependencies,
                     "sdists", index->sdists, "frozen", index->frozen, "keep", index->keep.versions,
                     "stage", index->stage ?: "stable", "platforms",
                     map(index->targets->platforms, describe_platform), "pythons", pythons);
}

static json_t *describe_upstream(const void *item)
{
    const PwUpstream *upstream = item;
    return json_pack("[sso]", upstream->name, upstream->url, strings(upstream->projects));
}

static json_t *describe_destination(const void *item)
{
    const PwDestination *destination = item;
    return json_pack("[ss]", destination->name, destination->to);
}

static void add_rename(void *old_name, void *new_name, void *object)
{
    json_object_set_new(object, old_name, json_string(new_name));
}

/* PATH */
json_t *ask_config(const json_t *question, GError **error)
{
    g_autoptr(PwConfig) config = pw_config_read(argument(question, 1), error);
    if (!config)
        return NULL;
    json_t *renames = json_object();
    g_hash_table_foreach(config->renames, add_rename, renames);
    const PwNetConfig *net = &config->net;
    return json_pack("{ss ss ss? ss? ss? ss? si si si sI ss? ss? ss? so so so so}", "root",
                     config->root, "state", config->state, "upstream", config->upstream.url,
                     "block", config->block, "metrics", config->metrics, "public_url",
                     config->public_url, "jobs", net->jobs, "retries", net->retries, "timeout",
                     net->timeout, "rate_limit", (json_int_t)net->rate_limit, "proxy", net->proxy,
                     "ca_bundle", net->ca_bundle, "netrc", net->netrc, "renames", renames,
                     "indexes", map(config->indexes, describe_index), "upstreams",
                     map(config->upstreams, describe_upstream), "destinations",
                     map(config->destinations, describe_destination));
}

static json_t *describe_pin(const void *item)
{
    const PwPin *pin = item;
    g_autofree char *text = pw_requirement_format(pin->requirement);
    return json_pack("{ss ss so ss? ss?}", "text", text, "place", pin->place, "hashes",
                     strings(pin->hashes), "marker", pin->marker, "comment", pin->comment);
}

static json_t *describe_line(const void *item)
{
    const PwPinLine *line = item;
    return json_string(line->pin ? line->pin->requirement->text : line->text);
}

static json_t *describe_problem(const void *item)
{
    const PwProblem *problem = item;
    return json_sprintf("%s: %s", pw_severity_text(problem->severity), problem->message);
}

/* PATH DIRECTORY */
json_t *ask_pins(const json_t *question, GError **error G_GNUC_UNUSED)
{
    g_autoptr(PwTargets) targets = pw_targets_new((const char *[]){"linux_x86_64", NULL},
                                                  (const char *[]){"3.13", NULL}, NULL);
    const PwConfig mirror = {.directory = (char *)argument(question, 2),
                             .url_hosts = (char *[]){NULL}};
    const PwIndexConfig index = {.name = "index", .targets = targets};
    g_autoptr(PwPinList) list =
        pw_pins_read_for(pw_fs_read, argument(question, 1), &mirror, &index);
    return json_pack("{so so sb so so}", "pins", map(list->pins, describe_pin), "constraints",
                     map(list->constraints, describe_pin), "pre", list->prereleases, "lines",
                     map(list->lines, describe_line), "problems",
                     map(&list->problems->untyped, describe_problem));
}
