#include "resolve/pin_errors.h"

#include "base/groups.h"
#include "base/text.h"
#include "resolve/explain.h"

#define MOST_LISTED 5

typedef struct {
    PwPlan *plan;
    const PwResolveContext *context;
    GHashTable *outages; /* an upstream's failure to the places of the pins that it stopped */
} Report;

static GString *describe_failure(const Report *report, const PwPinFailure *failure)
{
    g_autofree char *text = pw_explanation_text(&failure->explanation,
                                                report->context->config->targets, failure->targets);
    return g_string_new(text);
}

static void add_what_stays(const Report *report, const PwPin *pin, GString *text)
{
    const PwEntryArray *files =
        pw_index_project(report->context->published, pin->requirement->project);
    g_autoptr(GPtrArray) versions = g_ptr_array_new();
    for (unsigned i = 0; files && i < files->len; i = pw_entry_array_release_end(files, i))
        if (!pw_block_list_match_entry(report->context->blocked, files->pdata[i]))
            g_ptr_array_insert(versions, 0,
                               (char *)pw_version_text(files->pdata[i]->name->version));
    g_autofree char *list = pw_text_list(versions, MOST_LISTED);
    if (versions->len && !pin->only)
        g_string_append_printf(text, "\n%s keeps %s", report->context->config->name, list);
}

static void note_outage(Report *report, const char *failure, const PwPin *pin)
{
    const GPtrArray *places = g_hash_table_lookup(report->outages, failure);
    if (!places || !g_str_equal(places->pdata[places->len - 1], pin->place))
        pw_groups_add(report->outages, failure, pin->place);
}

static void report_failure(Report *report, PwOutcome *outcome, const PwPinFailure *failure)
{
    const PwIndexConfig *config = report->context->config;
    const PwPin *pin = outcome->pin;
    g_autoptr(GString) text = describe_failure(report, failure);
    if (!outcome->failure)
        outcome->failure = g_strndup(text->str, strcspn(text->str, "\n"));
    if (!outcome->unmet)
        outcome->unmet = g_strdup(failure->explanation.subject);
    if (failure->is_fault && failure->explanation.code == PW_PROBLEM_UNREACHABLE) {
        note_outage(report, failure->explanation.headline, pin);
        return;
    }

    PwProblemCode code = failure->is_fault ? failure->explanation.code
                         : outcome->failed ? PW_PROBLEM_UNRESOLVABLE
                                           : PW_PROBLEM_GAP;
    if (outcome->failed)
        add_what_stays(report, pin, text);
    else
        g_string_append(text, "\na gap: it installs on the other targets only");
    /* Else `allow = shadowed:PIN` would hide the failure of a pin that only needs the project. */
    const char *subject =
        code == PW_PROBLEM_SHADOWED ? failure->explanation.subject : pin->requirement->project;
    PwProblem *problem = pw_problems_add(report->plan->problems, code, config->name, subject,
                                         "%s: %s", pin->place, text->str);
    pw_problem_blame_pin(problem, pin);
    if (pw_target_set_any(failure->targets))
        problem->targets = pw_targets_format(config->targets, failure->targets);
}

static void report_pin(Report *report, const PwPinList *list, const PwPinResult *result)
{
    bool is_nowhere = pw_target_set_any(result->lacking) && !pw_target_set_any(result->met);
    PwOutcome outcome = {.pin = result->pin,
                         .list = list,
                         .wanted = result->wanted,
                         .lacking = result->lacking,
                         .failed = is_nowhere};
    PW_FOREACH_VALUE(const PwPinFailure, failure, result->failures)
        outcome.failed |= failure->is_fault;
    PW_FOREACH_VALUE(const PwPinFailure, found, result->failures) {
        PwPinFailure failure = *found;
        if (!failure.is_fault)
            failure.targets = pw_target_set_intersect(failure.targets, result->lacking);
        if (failure.is_fault ||
            (pw_target_set_any(failure.targets) && (is_nowhere || !outcome.failed)))
            report_failure(report, &outcome, &failure);
    }
    g_array_append_val(report->plan->outcomes, outcome);
}

static void report_list(Report *report, const PwListResult *result)
{
    PW_FOREACH_VALUE(const PwPinResult, pin, result->pins)
        report_pin(report, result->list, pin);
    PW_FOREACH_VALUE(const PwConflict, conflict, result->conflicts) {
        const PwPinFailure *failure = &conflict->failure;
        const PwExplanation *explanation = &failure->explanation;
        g_autoptr(GString) text = describe_failure(report, failure);
        PwProblem *problem = pw_problems_add(
            report->plan->problems, failure->is_fault ? explanation->code : PW_PROBLEM_CONFLICT,
            report->context->config->name, explanation->subject, "%s: %s\n%s", result->list->name,
            failure->is_fault ? "the pins may not install together, so each is resolved by itself"
                              : "the pins conflict, so each is resolved by itself",
            text->str);
        PW_FOREACH(const PwPin, pin, result->list->pins)
            if (g_hash_table_contains(conflict->pins, pin))
                pw_problem_blame_pin(problem, pin);
    }
}

void pw_pin_errors_report(PwPlan *plan, const PwResolveContext *context, const GPtrArray *results)
{
    g_autoptr(GHashTable) outages = pw_groups_new();
    Report report = {plan, context, outages};
    for (unsigned i = 0; i < results->len; i++)
        report_list(&report, results->pdata[i]);

    g_autoptr(GPtrArray) failures = pw_text_sorted_keys(outages);
    PW_FOREACH(const char, failure, failures) {
        g_autofree char *places = pw_text_list(g_hash_table_lookup(outages, failure), MOST_LISTED);
        pw_problems_add(plan->problems, PW_PROBLEM_UNREACHABLE, context->config->name, NULL,
                        "%s\nnot done: %s\n%s keeps what it has", failure, places,
                        context->config->name);
    }
}
