/* An index's table of project by GPU. */
#include "site/view.h"

static void add_row(json_t *view, const PwGpuRelease *release, const GPtrArray *gpus)
{
    json_t *row = pw_view_append(view, "gpu_rows");
    pw_view_set(row, "project", release->name->project);
    pw_view_set(row, "version", pw_version_text(release->name->version));
    pw_view_set(row, "machine", release->machine);
    pw_view_set_number(row, "dependency", !release->is_named);
    pw_view_take(row, "built_for", pw_architectures_describe(release->architectures));
    PW_FOREACH(const PwGpu, gpu, gpus) {
        json_t *cell = pw_view_append(row, "cells");
        pw_view_set(cell, "gpu", gpu->name);
        pw_view_set(
            cell, "support",
            pw_gpu_support_text(pw_architectures_support(release->architectures, gpu->chip)));
    }
}

void pw_view_add_gpus(json_t *view, const PwIndexStatus *status)
{
    const PwIndexConfig *config = status->config;
    if (!status->gpus || status->gpus->releases->len == 0)
        return;
    g_autoptr(GPtrArray) gpus =
        config && config->gpus ? g_ptr_array_ref(config->gpus) : pw_gpus_usual();
    PW_FOREACH(const PwGpu, gpu, gpus) {
        json_t *column = pw_view_append(view, "gpu_columns");
        pw_view_set(column, "gpu", gpu->name);
        pw_view_take(column, "capability",
                     g_strdup_printf("%u.%u", gpu->chip / 10, gpu->chip % 10));
    }
    PW_FOREACH_VALUE(const PwGpuRelease, release, status->gpus->releases)
        add_row(view, release, gpus);
}
