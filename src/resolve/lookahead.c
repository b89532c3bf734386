#include "resolve/lookahead.h"

#define SHALLOWEST 12

/* A requirement to follow on one target. */
typedef struct {
    PwPin *pin;
    unsigned target, patch;
} Lead;

struct PwLookahead {
    GQueue leads;
    GHashTable *seen; /* "TARGET project[extras]": each is followed once */
};

static void free_lead(void *data)
{
    pw_pin_free(((Lead *)data)->pin);
    g_free(data);
}

PwLookahead *pw_lookahead_new(void)
{
    PwLookahead *lookahead = g_new0(PwLookahead, 1);
    lookahead->seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return lookahead;
}

void pw_lookahead_free(PwLookahead *lookahead)
{
    g_queue_clear_full(&lookahead->leads, free_lead);
    g_hash_table_unref(lookahead->seen);
    g_free(lookahead);
}

static void add_lead(const PwChooser *chooser, const PwRequirement *requirement)
{
    PwLookahead *lookahead = chooser->known->context->lookahead;
    const PwTargetEval *eval = chooser->eval;
    g_autofree char *extras = g_strjoinv(",", requirement->extras);
    if (!g_hash_table_add(lookahead->seen,
                          g_strdup_printf("%u %s[%s]", eval->focus, requirement->project, extras)))
        return;
    Lead lead = {pw_pin_new(requirement, ""), eval->focus, eval->patch};
    g_queue_push_tail(&lookahead->leads, g_memdup2(&lead, sizeof lead));
}

void pw_lookahead_note(const PwChooser *chooser, const PwDependency *dependency)
{
    if (chooser->known->context->lookahead && dependency->depth >= SHALLOWEST)
        add_lead(chooser, dependency->requirement);
}

static void add_leads_of(const PwChooser *chooser, PwFile *file, const char *extra)
{
    PW_FOREACH(const PwRequirement, requirement, file->metadata->requires)
        if (!requirement->url &&
            pw_target_eval_requirement(chooser->eval, requirement, extra) == PW_MARKER_TRUE)
            add_lead(chooser, requirement);
}

/* False if it has to wait. What fails here is left for the search to report. */
static bool follow(PwChooser *chooser, const Lead *lead)
{
    pw_target_eval_focus(chooser->eval, pw_target_set_range(lead->target, 1), lead->patch);
    g_autoptr(GPtrArray) dependencies = pw_dependency_array_new();
    g_ptr_array_add(dependencies, pw_dependency_for_pin(lead->pin, false));
    g_auto(PwChoices) choices = {0};
    PwReadiness readiness = pw_chooser_choose(chooser, dependencies, &choices);
    if (readiness != PW_READY || !choices.candidates->len)
        return readiness != PW_PENDING;
    const PwCandidate *best = g_ptr_array_index(choices.candidates, 0);
    readiness = pw_chooser_prepare_best(chooser, &choices);
    if (readiness != PW_READY)
        return readiness != PW_PENDING;
    add_leads_of(chooser, best->file, "");
    for (char **extra = lead->pin->requirement->extras; *extra; extra++)
        add_leads_of(chooser, best->file, *extra);
    return true;
}

bool pw_lookahead_advance(const PwResolveContext *context)
{
    PwLookahead *lookahead = context->lookahead;
    if (!lookahead || !lookahead->leads.length)
        return false;
    g_autoptr(PwChooser) chooser = pw_chooser_new(context, NULL);
    GQueue waiting = G_QUEUE_INIT;
    for (Lead *lead; (lead = g_queue_pop_head(&lookahead->leads));)
        if (follow(chooser, lead))
            free_lead(lead);
        else
            g_queue_push_tail(&waiting, lead);
    lookahead->leads = waiting;
    return waiting.length > 0;
}
