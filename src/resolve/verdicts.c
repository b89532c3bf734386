#include "resolve/verdicts.h"

#include "base/groups.h"
#include "base/text.h"
#include "resolve/explain.h"
#include "resolve/remarks.h"

#define MOST_LISTED 5

typedef struct {
    PwPlan *plan;
    PwChooser *chooser;
    const PwScope *scope;
    GHashTable *outages; /* an upstream's failure to the places of the pins that it stopped */
} Judge;

static char *describe_headline(const Judge *judge, const PwSetback *setback)
{
    g_autofree char *targets = pw_targets_describe(judge->scope->config->targets, setback->targets);
    return g_strjoin(" ", setback->explanation.headline,
                     setback->explanation.ends_in_targets ? targets : NULL, NULL);
}

static GString *describe_setback(const Judge *judge, const PwSetback *setback)
{
    g_autofree char *headline = describe_headline(judge, setback);
    GString *text = g_string_append(g_string_new(headline), setback->explanation.details);
    const PwTargets *targets = judge->scope->config->targets;
    bool is_general = setback->targets == pw_targets_all(targets) && !strstr(text->str, " needs ");
    if (setback->targets && !setback->explanation.ends_in_targets && !is_general) {
        g_autofree char *where = pw_targets_describe(targets, setback->targets);
        g_string_append_printf(text, "\non %s", where);
    }
    return text;
}

static void add_what_stays(const Judge *judge, const PwPin *pin, GString *text)
{
    const GPtrArray *files = pw_index_project(judge->scope->published, pin->requirement->project);
    g_autoptr(GPtrArray) versions = g_ptr_array_new();
    for (unsigned i = 0; files && i < files->len; i = pw_file_array_release_end(files, i))
        if (!pw_scope_blocker(judge->scope, files->pdata[i]))
            g_ptr_array_insert(versions, 0,
                               (char *)pw_version_text(((PwFile *)files->pdata[i])->name->version));
    g_autofree char *list = pw_text_list(versions, MOST_LISTED);
    if (versions->len && !pin->only)
        g_string_append_printf(text, "\n%s keeps %s", judge->scope->config->name, list);
}

static void note_outage(Judge *judge, const char *failure, const PwPin *pin)
{
    const GPtrArray *places = g_hash_table_lookup(judge->outages, failure);
    if (!places || !g_str_equal(places->pdata[places->len - 1], pin->place))
        pw_groups_add(judge->outages, failure, pin->place);
}

static void report_setback(Judge *judge, PwOutcome *outcome, const PwSetback *setback,
                           bool is_error)
{
    if (!outcome->setback)
        outcome->setback = g_strdelimit(describe_headline(judge, setback), "\n", '\0');
    if (setback->explanation.upstream_is_down) {
        note_outage(judge, setback->explanation.headline, outcome->pin);
        return;
    }
    g_autoptr(GString) text = describe_setback(judge, setback);
    if (is_error)
        add_what_stays(judge, outcome->pin, text);
    else
        g_string_append(text, "\na gap: it installs on the other targets only");
    if (is_error && outcome->pin->only && !setback->is_fault && outcome->lacking != outcome->wanted)
        g_string_append(text, "\n--allow-gaps publishes it for the other targets");
    pw_problems_add(judge->plan->problems, is_error ? PW_SEVERITY_ERROR : PW_SEVERITY_WARNING,
                    judge->scope->config->name, "%s: %s", outcome->pin->place, text->str);
}

static void fail_on_foreign_cuda(Judge *judge, PwPinDraft *draft)
{
    for (unsigned i = 0; i < draft->takes->len; i++) {
        const PwTake *take = &g_array_index(draft->takes, PwTake, i);
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        g_autoptr(GPtrArray) needs = pw_solution_reach(take->solution, take->root, seen);
        for (unsigned j = 0; j < needs->len; j++) {
            const PwFile *file = pw_solution_pick(take->solution, needs->pdata[j])->candidate->file;
            const char *foreign =
                pw_remark_foreign_cuda(judge->chooser, take->solution->toolkit, file);
            if (foreign)
                pw_setbacks_add(draft->setbacks,
                                pw_explain_need(judge->chooser->shelf, needs->pdata[j], foreign),
                                true, 0);
        }
    }
}

static void judge_pin(Judge *judge, PwPinDraft *draft)
{
    if (judge->scope->mixed_cuda_fails && judge->scope->config->cuda.major)
        fail_on_foreign_cuda(judge, draft);
    bool gap_fails = !draft->met || judge->scope->gaps_fail;
    PwOutcome outcome = {.pin = draft->pin,
                         .wanted = draft->wanted,
                         .lacking = draft->lacking,
                         .failed = draft->lacking && gap_fails};
    for (unsigned i = 0; i < draft->setbacks->len; i++)
        outcome.failed |= g_array_index(draft->setbacks, PwSetback, i).is_fault;
    for (unsigned i = 0; i < draft->setbacks->len; i++) {
        PwSetback setback = g_array_index(draft->setbacks, PwSetback, i);
        setback.targets &= setback.is_fault ? setback.targets : draft->lacking;
        if (setback.is_fault || (setback.targets && (gap_fails || !outcome.failed)))
            report_setback(judge, &outcome, &setback, outcome.failed);
    }
    g_array_append_val(judge->plan->outcomes, outcome);
}

static void judge_list(Judge *judge, const PwListDraft *draft)
{
    for (unsigned i = 0; i < draft->pins->len; i++)
        judge_pin(judge, &g_array_index(draft->pins, PwPinDraft, i));
    for (unsigned i = 0; i < draft->setbacks->len; i++) {
        const PwSetback *setback = &g_array_index(draft->setbacks, PwSetback, i);
        g_autoptr(GString) text = describe_setback(judge, setback);
        pw_problems_add(
            judge->plan->problems, setback->is_fault ? PW_SEVERITY_ERROR : PW_SEVERITY_WARNING,
            judge->scope->config->name, "%s: %s, so each is mirrored by itself\n%s",
            draft->list->name,
            setback->is_fault ? "the pins may not install together" : "the pins conflict",
            text->str);
    }
}

void pw_verdicts_give(PwPlan *plan, PwChooser *chooser, const GPtrArray *drafts)
{
    g_autoptr(GHashTable) outages = pw_groups_new();
    Judge judge = {plan, chooser, chooser->shelf->scope, outages};
    for (unsigned i = 0; i < drafts->len; i++)
        judge_list(&judge, drafts->pdata[i]);

    g_autoptr(GPtrArray) failures = pw_text_sorted_keys(outages);
    for (unsigned i = 0; i < failures->len; i++) {
        const char *failure = failures->pdata[i];
        g_autofree char *places = pw_text_list(g_hash_table_lookup(outages, failure), MOST_LISTED);
        pw_problems_add(plan->problems, PW_SEVERITY_ERROR, judge.scope->config->name,
                        "%s\nnot done: %s\n%s keeps what it has", failure, places,
                        judge.scope->config->name);
    }
}
