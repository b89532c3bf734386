/* What the front page and an index's own page both say of an index. */
#include "base/text.h"
#include "model/summary.h"
#include "site/markup.h"
#include "site/view.h"

static void add_problem_count(json_t *view, const char *key, const PwProblems *problems,
                              PwSeverity severity)
{
    unsigned count = pw_problems_count(problems, severity, NULL);
    if (count)
        pw_view_set_count(view, key, count, pw_severity_text(severity));
}

static void add_settings(json_t *view, const PwIndexConfig *config)
{
    pw_view_set(view, "stage", config->stage);
    pw_view_take(view, "cuda", pw_cuda_text(config->cuda));
    pw_view_set_number(view, "frozen", config->frozen);
}

json_t *pw_view_summary(const PwOverview *overview)
{
    const PwIndexStatus *status = overview->status;
    const PwIndex *index = status->index;
    PwTotals totals = overview->totals;
    json_t *view = json_object();
    pw_view_set(view, "name", index->name);
    pw_view_take(view, "path", pw_markup_url(index->name));
    pw_view_set(view, "cudnn", pw_summary_library_version(index, "nvidia-cudnn"));
    pw_view_set(view, "nccl", pw_summary_library_version(index, "nvidia-nccl"));
    pw_view_set(view, "driver", status->gpus ? status->gpus->driver : NULL);
    pw_view_take(view, "architectures",
                 status->gpus ? pw_architectures_describe(status->gpus->architectures) : NULL);
    pw_view_take(view, "size", pw_text_size(totals.bytes));
    pw_view_set_count(view, "project_count", totals.projects, "project");
    pw_view_set_count(view, "release_count", totals.releases, "release");
    pw_view_set_count(view, "file_count", totals.files, "file");
    pw_view_set_number(view, "held", index->hold != NULL);
    pw_view_set_number(view, "unmanaged", !status->config);
    add_problem_count(view, "errors", status->problems, PW_SEVERITY_ERROR);
    add_problem_count(view, "warnings", status->problems, PW_SEVERITY_WARNING);
    json_object_set_new(view, "problems", pw_view_problems(status->problems));
    if (status->config)
        add_settings(view, status->config);
    pw_view_add_install(view, overview);
    return view;
}
