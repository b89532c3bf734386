/* The front page: the indexes by channel, the support matrix, freshness and open problems. */
#include "site/view.h"

static json_t *last_sync(const PwRun *run)
{
    if (!run)
        return json_null();
    bool failed = !run->finished_at || run->exit_code != 0;
    const char *outcome = !run->finished_at ? "was cut short" : failed ? "had errors" : "succeeded";
    return json_pack("{ss sb so}", "outcome", outcome, "failed", failed, "when",
                     pw_view_time(run->finished_at ? run->finished_at : run->started_at));
}

/* A channel is an index's name up to its last "/". `known` has the channels so far, by name. */
static void add_to_channel(json_t *view, json_t *known, const char *index, json_t *summary)
{
    g_autofree char *name = g_strndup(index, (size_t)((strrchr(index, '/') ?: index) - index));
    json_t *channel = json_object_get(known, name);
    if (!channel) {
        channel = pw_view_append(view, "channels");
        pw_view_set(channel, "channel", name);
        json_object_set_new(channel, "members", json_array());
        json_object_set_nocheck(known, name, channel);
    }
    json_array_append(json_object_get(channel, "members"), summary);
}

static void add_gpu_models(json_t *view)
{
    g_autoptr(GPtrArray) gpus = pw_gpus_models();
    json_t *group = NULL;
    unsigned chip = 0;
    PW_FOREACH(const PwGpu, gpu, gpus) {
        if (gpu->chip != chip) {
            chip = gpu->chip;
            group = json_pack("{si}", "chip", chip);
            pw_view_take(group, "capability", g_strdup_printf("%u.%u", chip / 10, chip % 10));
            json_array_insert_new(json_object_get(view, "gpu_groups"), 0, group);
        }
        pw_view_set(pw_view_append(group, "models"), "model", gpu->name);
    }
}

json_t *pw_view_front(const PwConfig *config, const PwStatus *status, json_t *summaries)
{
    json_t *view =
        json_pack("{sO so so s[]}", "indexes", summaries, "last_sync", last_sync(status->last_sync),
                  "general_problems", pw_view_problems(status->problems), "gpu_groups");
    g_autoptr(json_t) channels = json_object();
    bool troubled = status->problems->len > 0;
    for (unsigned i = 0; i < status->indexes->len; i++) {
        const PwIndexStatus *index = status->indexes->pdata[i];
        json_t *summary = json_array_get(summaries, i);
        json_object_set_new(summary, "last_success", pw_view_time(index->last_success));
        add_to_channel(view, channels, index->index->name, summary);
        troubled = troubled || index->problems->len > 0;
    }
    pw_view_set(view, "title", config->title ?: "Package indexes");
    pw_view_set_number(view, "troubled", troubled);
    pw_view_set_number(view, "several_channels", json_object_size(channels) > 1);
    add_gpu_models(view);
    return view;
}
