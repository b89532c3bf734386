#include "resolve/pin_errors.h"

#include "base/groups.h"
#include "base/text.h"
#include "resolve/explain.h"
#include "resolve/release_warnings.h"

#define MOST_LISTED 5

typedef struct {
    PwPlan *plan;
    PwChooser *chooser;
    const PwResolveContext *context;
    GHashTable *outages; /* an upstream's failure to the places of the pins that it stopped */
} Report;

static char *describe_headline(const Report *report, const PwPinFailure *failure)
{
    g_autofree char *targets =
        pw_targets_describe(report->context->config->targets, failure->targets);
    return g_strjoin(" ", failure->explanation.headline,
                     failure->explanation.ends_in_targets ? targets : NULL, NULL);
}

static GString *describe_failure(const Report *report, const PwPinFailure *failure)
{
    g_autofree char *headline = describe_headline(report, failure);
    GString *text = g_string_append(g_string_new(headline), failure->explanation.details);
    const PwTargets *targets = report->context->config->targets;
    bool is_general = pw_target_set_equal(failure->targets, pw_targets_all(targets)) &&
                      !strstr(text->str, " needs ");
    if (pw_target_set_any(failure->targets) && !failure->explanation.ends_in_targets &&
        !is_general) {
        g_autofree char *where = pw_targets_describe(targets, failure->targets);
        g_string_append_printf(text, "\non %s", where);
    }
    return text;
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

static void report_failure(Report *report, PwOutcome *outcome, const PwPinFailure *failure,
                           bool is_error)
{
    if (!outcome->failure)
        outcome->failure = g_strdelimit(describe_headline(report, failure), "\n", '\0');
    if (failure->is_fault && failure->explanation.code == PW_PROBLEM_UNREACHABLE) {
        note_outage(report, failure->explanation.headline, outcome->pin);
        return;
    }
    g_autoptr(GString) text = describe_failure(report, failure);
    if (is_error)
        add_what_stays(report, outcome->pin, text);
    else
        g_string_append(text, "\na gap: it installs on the other targets only");
    if (is_error && outcome->pin->only && !failure->is_fault &&
        !pw_target_set_equal(outcome->lacking, outcome->wanted))
        g_string_append(text, "\n--allow-gaps publishes it for the other targets");
    PwProblemCode unmet = pw_target_set_equal(outcome->lacking, outcome->wanted) && is_error
                              ? PW_PROBLEM_UNRESOLVABLE
                              : PW_PROBLEM_GAP;
    pw_problems_add(report->plan->problems, failure->is_fault ? failure->explanation.code : unmet,
                    report->context->config->name, outcome->pin->requirement->project, "%s: %s",
                    outcome->pin->place, text->str)
        ->severity = is_error ? PW_SEVERITY_ERROR : PW_SEVERITY_WARNING;
}

static void fail_on_foreign_cuda(Report *report, PwPinResult *result)
{
    PW_FOREACH_VALUE(const PwPinSolution, solved, result->solutions) {
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        g_autoptr(GPtrArray) dependencies = pw_solution_reach(solved->solution, solved->root, seen);
        for (unsigned j = 0; j < dependencies->len; j++) {
            const PwCandidate *chosen =
                pw_solution_pick(solved->solution, dependencies->pdata[j])->candidate;
            const char *foreign =
                pw_candidate_origin(chosen) == PW_ORIGIN_ALIAS
                    ? NULL
                    : pw_describe_foreign_cuda(report->chooser, solved->solution->toolkit,
                                               chosen->file);
            if (!foreign)
                continue;
            PwExplanation explanation =
                pw_explain_dependency(report->chooser->known, dependencies->pdata[j], foreign);
            explanation.code = PW_PROBLEM_WRONG_ACCELERATOR;
            pw_pin_failures_add(result->failures, explanation, true, PW_NO_TARGETS);
        }
    }
}

static void report_pin(Report *report, PwPinResult *result)
{
    if (report->context->mixed_cuda_fails && report->context->config->cuda.major)
        fail_on_foreign_cuda(report, result);
    bool gap_fails = !pw_target_set_any(result->met) || report->context->gaps_fail;
    PwOutcome outcome = {.pin = result->pin,
                         .wanted = result->wanted,
                         .lacking = result->lacking,
                         .failed = pw_target_set_any(result->lacking) && gap_fails};
    for (unsigned i = 0; i < result->failures->len; i++)
        outcome.failed |= g_array_index(result->failures, PwPinFailure, i).is_fault;
    for (unsigned i = 0; i < result->failures->len; i++) {
        PwPinFailure failure = g_array_index(result->failures, PwPinFailure, i);
        if (!failure.is_fault)
            failure.targets = pw_target_set_intersect(failure.targets, result->lacking);
        if (failure.is_fault ||
            (pw_target_set_any(failure.targets) && (gap_fails || !outcome.failed)))
            report_failure(report, &outcome, &failure, outcome.failed);
    }
    g_array_append_val(report->plan->outcomes, outcome);
}

static void report_list(Report *report, const PwListResult *result)
{
    for (unsigned i = 0; i < result->pins->len; i++)
        report_pin(report, &g_array_index(result->pins, PwPinResult, i));
    PW_FOREACH_VALUE(const PwPinFailure, failure, result->failures) {
        g_autoptr(GString) text = describe_failure(report, failure);
        pw_problems_add(report->plan->problems,
                        failure->is_fault ? failure->explanation.code : PW_PROBLEM_CONFLICT,
                        report->context->config->name, NULL,
                        "%s: %s, so each is mirrored by itself\n%s", result->list->name,
                        failure->is_fault ? "the pins may not install together"
                                          : "the pins conflict",
                        text->str);
    }
}

void pw_pin_errors_report(PwPlan *plan, PwChooser *chooser, const GPtrArray *results)
{
    g_autoptr(GHashTable) outages = pw_groups_new();
    Report report = {plan, chooser, chooser->known->context, outages};
    for (unsigned i = 0; i < results->len; i++)
        report_list(&report, results->pdata[i]);

    g_autoptr(GPtrArray) failures = pw_text_sorted_keys(outages);
    PW_FOREACH(const char, failure, failures) {
        g_autofree char *places = pw_text_list(g_hash_table_lookup(outages, failure), MOST_LISTED);
        pw_problems_add(plan->problems, PW_PROBLEM_UNREACHABLE, report.context->config->name, NULL,
                        "%s\nnot done: %s\n%s keeps what it has", failure, places,
                        report.context->config->name);
    }
}
