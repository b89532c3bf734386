/* An index's page. It holds nothing that an idle sync changes, so that it is not written again. */
#include "site/view.h"

#include "base/text.h"
#include "model/summary.h"
#include "model/target_markers.h"
#include "site/redact.h"

#define MOST_CHANGES 8

static void add_downloads(json_t *view, const PwIndex *index, const PwTargets *targets)
{
    for (unsigned i = 0; i < targets->platforms->len; i++) {
        json_t *item = pw_view_append(view, "downloads");
        pw_view_set(item, "platform", pw_platform_text(targets->platforms->pdata[i]));
        pw_view_take(item, "size", pw_text_size(pw_summary_download_size(index, targets, i)));
    }
}

static void add_snapshot(json_t *view, const PwSnapshot *snapshot)
{
    json_t *item = pw_view_append(view, "snapshots");
    unsigned shown = MIN(snapshot->changes->len, MOST_CHANGES);
    pw_view_set_number(item, "number", snapshot->number);
    pw_view_take(item, "command", pw_redact(snapshot->command));
    json_object_set_new(item, "when", pw_view_time(snapshot->created_at));
    pw_view_set_number(item, "more", snapshot->changes->len - shown);
    for (unsigned i = 0; i < shown; i++) {
        const PwChange *change = snapshot->changes->pdata[i];
        g_autofree char *text = pw_change_describe(change);
        json_t *line = pw_view_append(item, "changes");
        pw_view_set(line, "kind", pw_change_kind_text(change->kind));
        pw_view_take(line, "text", pw_text_printable(text));
    }
}

json_t *pw_view_index(const PwOverview *overview, json_t *summary)
{
    const PwIndexStatus *status = overview->status;
    json_t *view = json_copy(summary);
    pw_view_set(view, "title", status->index->name);
    if (overview->targets)
        add_downloads(view, status->index, overview->targets);
    if (status->config && !status->config->universal)
        pw_view_take(view, "environments", pw_targets_environments(status->config->targets));
    PW_FOREACH(const PwSnapshot, snapshot, status->snapshots)
        add_snapshot(view, snapshot);
    json_object_set(view, "latest", json_array_get(json_object_get(view, "snapshots"), 0));
    pw_view_add_gpus(view, status);
    pw_view_add_space(view, status->index);
    pw_view_add_releases(view, overview);
    return view;
}
