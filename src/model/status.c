#include "model/status.h"

#include "base/copy.h"

GPtrArray *pw_reasons_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void pw_reasons_add(GPtrArray *reasons, const PwReason *reason)
{
    g_ptr_array_add(reasons, PW_COPY_WITH_STRINGS(
                                 reason, &reason->project, &reason->version, &reason->requirement,
                                 &reason->place, &reason->parent_project, &reason->parent_version));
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

GPtrArray *pw_renames_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void pw_renames_add(GPtrArray *renames, const char *requested, const char *resolved,
                    const char *version, const char *reason)
{
    PwRename rename = {(char *)requested, (char *)resolved, (char *)version, (char *)reason};
    g_ptr_array_add(renames, PW_COPY_WITH_STRINGS(&rename, &rename.requested, &rename.resolved,
                                                  &rename.version, &rename.reason));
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
