/* The front page: the support matrix, freshness and open problems. */
#include "site/view.h"

static json_t *matrix_row(const PwIndexStatus *status)
{
    json_t *row = pw_view_summary(status);
    const PwIndexConfig *config = status->config;
    for (unsigned i = 0; config && i < config->targets->platforms->len; i++)
        pw_view_set(pw_view_append(row, "platforms"), "platform",
                    pw_platform_text(config->targets->platforms->pdata[i]));
    json_object_set_new(row, "last_success", pw_view_time(status->last_success));
    return row;
}

static json_t *last_sync(const PwRun *run)
{
    if (!run)
        return json_null();
    bool failed = !run->finished_at || run->exit_code != 0;
    const char *outcome = !run->finished_at ? "was cut short" : failed ? "had errors" : "succeeded";
    return json_pack("{ss sb so}", "outcome", outcome, "failed", failed, "when",
                     pw_view_time(run->finished_at ? run->finished_at : run->started_at));
}

json_t *pw_view_front(const PwStatus *status)
{
    json_t *rows = json_array();
    bool troubled = status->problems->len > 0;
    PW_FOREACH(const PwIndexStatus, index, status->indexes) {
        json_array_append_new(rows, matrix_row(index));
        troubled = troubled || index->problems->len > 0;
    }
    return json_pack("{ss so so so sb}", "title", "Package indexes", "indexes", rows, "last_sync",
                     last_sync(status->last_sync), "general_problems",
                     pw_view_problems(status->problems), "troubled", troubled);
}
