#include "model/status.h"

static void free_reason(void *data)
{
    PwReason *reason = data;
    g_free(reason->project);
    g_free(reason->version);
    g_free(reason->requirement);
    g_free(reason->place);
    g_free(reason->parent_project);
    g_free(reason->parent_version);
    g_free(reason);
}

GPtrArray *pw_reasons_new(void)
{
    return g_ptr_array_new_with_free_func(free_reason);
}

void pw_reasons_add(GPtrArray *reasons, const PwReason *reason)
{
    PwReason *copy = g_new(PwReason, 1);
    *copy = (PwReason){g_strdup(reason->project),        g_strdup(reason->version),
                       g_strdup(reason->requirement),    g_strdup(reason->place),
                       g_strdup(reason->parent_project), g_strdup(reason->parent_version)};
    g_ptr_array_add(reasons, copy);
}

static const PwReason *first_reason(const GPtrArray *reasons, const char *project,
                                    const char *version)
{
    PW_FOREACH(const PwReason, reason, reasons)
        if (g_str_equal(reason->project, project) && g_str_equal(reason->version, version))
            return reason;
    return NULL;
}

const char *pw_reasons_trace(const GPtrArray *reasons, const PwFilename *release, char **chain)
{
    g_autoptr(GString) steps = g_string_new(NULL);
    const PwReason *reason =
        first_reason(reasons, release->project, pw_version_text(release->version));
    for (unsigned left = reasons->len; reason && !reason->place && left > 0; left--) {
        g_autofree char *step = g_strdup_printf(" → %s %s needs %s", reason->parent_project,
                                                reason->parent_version, reason->requirement);
        g_string_prepend(steps, step);
        reason = first_reason(reasons, reason->parent_project, reason->parent_version);
    }
    const char *place = reason ? reason->place : NULL;
    if (chain)
        *chain = place && steps->len
                     ? g_strconcat(place, ": ", reason->requirement, steps->str, NULL)
                     : NULL;
    return place;
}

static void free_rename(void *data)
{
    PwRename *rename = data;
    g_free(rename->requested);
    g_free(rename->resolved);
    g_free(rename->version);
    g_free(rename->reason);
    g_free(rename);
}

GPtrArray *pw_renames_new(void)
{
    return g_ptr_array_new_with_free_func(free_rename);
}

void pw_renames_add(GPtrArray *renames, const char *requested, const char *resolved,
                    const char *version, const char *reason)
{
    PwRename *rename = g_new(PwRename, 1);
    *rename =
        (PwRename){g_strdup(requested), g_strdup(resolved), g_strdup(version), g_strdup(reason)};
    g_ptr_array_add(renames, rename);
}

static void free_snapshot(void *data)
{
    PwSnapshot *snapshot = data;
    g_free(snapshot->created_at);
    g_free(snapshot->command);
    g_free(snapshot->user);
    g_free(snapshot->index);
    g_clear_pointer(&snapshot->changes, g_ptr_array_unref);
    g_free(snapshot);
}

GPtrArray *pw_snapshots_new(void)
{
    return g_ptr_array_new_with_free_func(free_snapshot);
}

void pw_run_free(PwRun *run)
{
    g_free(run->command);
    g_free(run->user);
    g_free(run->started_at);
    g_free(run->finished_at);
    g_free(run);
}

static void free_index_status(void *data)
{
    PwIndexStatus *index = data;
    g_free(index->last_success);
    g_clear_pointer(&index->gpus, pw_gpu_summary_free);
    pw_problems_unref(index->problems);
    g_ptr_array_unref(index->reasons);
    g_ptr_array_unref(index->renames);
    g_ptr_array_unref(index->snapshots);
    g_free(index);
}

PwStatus *pw_status_new(void)
{
    PwStatus *status = g_new0(PwStatus, 1);
    status->indexes = g_ptr_array_new_with_free_func(free_index_status);
    status->problems = pw_problems_new();
    status->destinations = g_array_new(false, false, sizeof(PwDestinationStatus));
    return status;
}

void pw_status_free(PwStatus *status)
{
    g_ptr_array_unref(status->indexes);
    g_clear_pointer(&status->last_sync, pw_run_free);
    pw_problems_unref(status->problems);
    g_clear_pointer(&status->running, pw_run_free);
    g_array_unref(status->destinations);
    g_free(status);
}

PwIndexStatus *pw_status_add_index(PwStatus *status, const PwIndex *index,
                                   const PwIndexConfig *config)
{
    PwIndexStatus *added = g_new(PwIndexStatus, 1);
    *added = (PwIndexStatus){.index = index,
                             .config = config,
                             .problems = pw_problems_new(),
                             .reasons = pw_reasons_new(),
                             .renames = pw_renames_new(),
                             .snapshots = pw_snapshots_new()};
    g_ptr_array_add(status->indexes, added);
    return added;
}
