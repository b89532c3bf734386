/* What to install from an index, and on which platforms and GPUs that runs. */
#include "site/view.h"

static char *requirement_text(const PwHeadline *headline)
{
    const char *project = headline->entry->name->project;
    const char *text = headline->pin ? headline->pin->requirement : NULL;
    g_autoptr(PwRequirement) pinned = text ? pw_requirement_parse(text, NULL) : NULL;
    if (!pinned || !*pinned->extras)
        return g_strdup(project);
    g_autofree char *extras = g_strjoinv(",", pinned->extras);
    return g_strdup_printf("'%s[%s]'", project, extras);
}

static bool is_headline(const PwOverview *overview, const char *project)
{
    PW_FOREACH_VALUE(const PwHeadline, headline, overview->headlines)
        if (g_str_equal(headline->entry->name->project, project))
            return true;
    return false;
}

/* The PwGpuRelease that decide where the install line runs on a platform: those that it names,
 * or if none of them has GPU code, all. GPU code is read only on Linux. */
static GPtrArray *deciding_releases(const PwOverview *overview, const char *platform)
{
    const PwGpuSummary *gpus = overview->status->gpus;
    GPtrArray *releases = g_ptr_array_new();
    for (int any = 0; any <= 1 && gpus && releases->len == 0; any++)
        PW_FOREACH_VALUE(PwGpuRelease, release, gpus->releases)
            if (strstr(platform, "linux") &&
                g_str_has_suffix(platform, pw_wheel_machine(release->name)) &&
                (any || is_headline(overview, release->name->project)))
                g_ptr_array_add(releases, release);
    return releases;
}

/* "75:none 80:native 90:jit" for the known architectures; NULL if there is no GPU code. */
static char *gpu_support_text(const PwOverview *overview, const char *platform)
{
    g_autoptr(GPtrArray) releases = deciding_releases(overview, platform);
    if (releases->len == 0)
        return NULL;
    g_autoptr(GPtrArray) gpus = pw_gpus_known();
    GString *text = g_string_new(NULL);
    PW_FOREACH(const PwGpu, gpu, gpus) {
        PwGpuSupport weakest = PW_SUPPORT_NATIVE;
        PW_FOREACH(const PwGpuRelease, release, releases)
            weakest = MIN(weakest, pw_architectures_support(release->architectures, gpu->chip));
        g_string_append_printf(text, "%s%u:%s", text->len ? " " : "", gpu->chip,
                               pw_gpu_support_text(weakest));
    }
    return g_string_free(text, false);
}

static void add_platforms(json_t *view, const PwOverview *overview)
{
    const PwTargets *targets = overview->targets;
    PwTargetSet pythons = PW_NO_TARGETS;
    json_object_set_new(view, "served", json_array());
    for (unsigned i = 0; targets && i < targets->platforms->len; i++) {
        if (!pw_target_set_overlaps(overview->served, pw_targets_of_platform(targets, i)))
            continue;
        const char *platform = pw_platform_text(targets->platforms->pdata[i]);
        json_t *item = pw_view_append(view, "served");
        pw_view_set(item, "platform", platform);
        pw_view_take(item, "gpu_support", gpu_support_text(overview, platform));
        for (unsigned python = 0; python < targets->pythons->len; python++)
            if (pw_target_set_has(overview->served, i * targets->pythons->len + python))
                pw_target_set_add(&pythons, python);
    }
    pw_view_take(view, "pythons", targets ? pw_view_pythons(targets, 0, pythons) : NULL);
}

static void add_accelerator(json_t *view, const PwOverview *overview)
{
    static const char *const kinds[] = {[PW_ACCELERATOR_CUDA] = "cuda",
                                        [PW_ACCELERATOR_ROCM] = "rocm",
                                        [PW_ACCELERATOR_XPU] = "xpu",
                                        [PW_ACCELERATOR_CPU] = "cpu"};
    const PwIndexStatus *status = overview->status;
    PwAccelerator accelerator = status->config ? pw_index_accelerator(status->config)
                                               : pw_accelerator_of_index(status->index->name);
    if (!accelerator.kind && status->gpus && status->gpus->releases->len > 0)
        accelerator.kind = PW_ACCELERATOR_CUDA;
    pw_view_set(view, "accelerator", kinds[accelerator.kind]);
    pw_view_take(view, "accelerator_version",
                 g_strdup_printf("%u.%u", accelerator.major, accelerator.minor));
}

void pw_view_add_install(json_t *view, const PwOverview *overview)
{
    GString *requirements = g_string_new(NULL);
    PW_FOREACH_VALUE(const PwHeadline, headline, overview->headlines) {
        g_autofree char *text = requirement_text(headline);
        g_string_append_printf(requirements, "%s%s", requirements->len ? " " : "", text);
    }
    pw_view_take(view, "requirements", g_string_free(requirements, false));
    pw_view_set_number(view, "pre", overview->needs_prereleases);
    const PwFilename *first = overview->headlines->len
                                  ? g_array_index(overview->headlines, PwHeadline, 0).entry->name
                                  : NULL;
    pw_view_set(view, "headline", first ? first->project : NULL);
    pw_view_set(view, "headline_version", first ? pw_version_text(first->version) : NULL);
    add_platforms(view, overview);
    add_accelerator(view, overview);
}
