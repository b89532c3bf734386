#include "ops/survey.h"

#include "resolve/port.h"

static bool start(PwMirror *mirror, PwSurvey *survey, GError **error)
{
    survey->plannings = g_ptr_array_new_with_free_func((GDestroyNotify)pw_planning_free);
    survey->fetcher = pw_fetcher_new(mirror, mirror->opening.offline, error);
    return survey->fetcher != NULL;
}

void pw_survey_clear(PwSurvey *survey)
{
    g_clear_pointer(&survey->drift, g_ptr_array_unref);
    g_clear_pointer(&survey->updates, g_ptr_array_unref);
    g_clear_pointer(&survey->plannings, g_ptr_array_unref);
    g_clear_pointer(&survey->empty, pw_index_free);
    g_clear_pointer(&survey->fetcher, pw_fetcher_free);
    g_free(survey->ported.name);
}

bool pw_survey_port(PwMirror *mirror, const PwIndexConfig *index, PwCuda cuda, PwSurvey *survey,
                    GError **error)
{
    if (!*index->pins)
        return pw_fail(error, PW_ERROR_USAGE, "%s has no pins to port", index->name);
    if (!start(mirror, survey, error))
        return false;
    survey->ported = *index;
    survey->ported.name = g_strdup_printf("the list for cu%u%u", cuda.major, cuda.minor);
    survey->ported.cuda = cuda;
    survey->empty = pw_index_new(survey->ported.name);
    PwResolveContext context = pw_fetcher_context(survey->fetcher, &survey->ported, survey->empty);
    g_autoptr(GPtrArray) lists = pw_mirror_read_pins(mirror, index, mirror->problems);
    g_autoptr(GPtrArray) ported = NULL;
    while (!(ported = pw_port_lists(&context, lists, mirror->problems)))
        if (!pw_fetcher_fetch_wanted(survey->fetcher, error))
            return false;

    PwPlanning *planning = pw_planning_new(survey->fetcher, &survey->ported, survey->empty, ported);
    g_ptr_array_add(survey->plannings, planning);
    if (!pw_planning_run(survey->fetcher, survey->plannings, error))
        return false;
    pw_problems_add_all(mirror->problems, planning->plan->problems, NULL);
    return true;
}

static void report_errors(PwMirror *mirror, const PwProblems *problems)
{
    PW_FOREACH(const PwProblem, problem, problems)
        if (problem->severity == PW_SEVERITY_ERROR)
            pw_problems_add_copy(mirror->problems, problem, problem->index);
}

static bool find_updates(PwSurvey *survey, const PwPlanning *planning, GError **error)
{
    while (!pw_outdated_find(&planning->context, planning->lists, planning->plan, survey->updates))
        if (!pw_fetcher_fetch_wanted(survey->fetcher, error))
            return false;
    return true;
}

static bool is_or_has_sibling(const GPtrArray *indexes, const PwIndexConfig *config)
{
    g_autofree char *parent = g_path_get_dirname(config->name);
    for (unsigned i = 0; i < indexes->len; i++) {
        g_autofree char *other = g_path_get_dirname(((PwIndexConfig *)indexes->pdata[i])->name);
        if (g_str_equal(parent, other))
            return true;
    }
    return false;
}

/* Siblings are looked at too, for the drift; their problems are not reported. */
bool pw_survey_outdated(PwMirror *mirror, const GPtrArray *indexes, PwSurvey *survey,
                        GError **error)
{
    if (!start(mirror, survey, error))
        return false;
    PW_FOREACH(const PwIndexConfig, config, mirror->config->indexes) {
        if (!is_or_has_sibling(indexes, config))
            continue;
        bool is_asked = g_ptr_array_find((GPtrArray *)indexes, config, NULL);
        g_autoptr(GPtrArray) lists =
            pw_mirror_read_pins(mirror, config, is_asked ? mirror->problems : NULL);
        const PwIndex *index = pw_mirror_record(mirror, config->name)->index;
        g_ptr_array_add(survey->plannings, pw_planning_new(survey->fetcher, config, index, lists));
    }
    if (!pw_planning_run(survey->fetcher, survey->plannings, error))
        return false;
    survey->updates = pw_updates_new();
    PW_FOREACH(const PwPlanning, planning, survey->plannings) {
        if (!find_updates(survey, planning, error))
            return false;
        if (g_ptr_array_find((GPtrArray *)indexes, planning->context.config, NULL))
            report_errors(mirror, planning->plan->problems);
    }
    survey->drift = pw_outdated_drift(survey->updates);
    return true;
}
