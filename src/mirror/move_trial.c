#include "mirror/move_trial.h"

#include "mirror/gather_evidence.h"

static void free_view(void *data)
{
    PwPinList *view = data;
    g_ptr_array_unref(view->pins);
    g_ptr_array_unref(view->constraints);
    g_free(view);
}

GPtrArray *pw_list_views_new(void)
{
    return g_ptr_array_new_with_free_func(free_view);
}

PwPinList *pw_list_views_add(GPtrArray *views, const PwPinList *list)
{
    PwPinList *view = g_memdup2(list, sizeof *list);
    view->pins = g_ptr_array_new();
    view->constraints = g_ptr_array_new();
    g_ptr_array_extend(view->pins, list->pins, NULL, NULL);
    g_ptr_array_extend(view->constraints, list->constraints, NULL, NULL);
    g_ptr_array_add(views, view);
    return view;
}

static PwRequirement *requirement_to_try(const PwMove *move, PwTrialKind kind)
{
    const PwRequirement *exact = move->pin->requirement;
    if (kind == PW_TRY_RANGES)
        return pw_newer_array_range(move->newer, move->skipped, move->project, exact);
    return move->chosen ? pw_newer_requirement(move->chosen, exact) : NULL;
}

static void substitute(PwTrial *trial, GPtrArray *pins, PwTrialKind kind)
{
    for (unsigned i = 0; i < pins->len; i++) {
        PwPin *pin = g_ptr_array_index(pins, i);
        const PwMove *move = g_hash_table_lookup(trial->moves->by_pin, pin);
        g_autoptr(PwRequirement) requirement = move ? requirement_to_try(move, kind) : NULL;
        if (!requirement)
            continue;
        PwPin *stand_in = g_ptr_array_index(pins, i) = pw_pin_new(requirement, pin->place);
        g_ptr_array_add(trial->stand_ins, stand_in);
        g_hash_table_insert(trial->originals, stand_in, pin);
    }
}

PwTrial *pw_trial_new(const PwMoves *moves, const PwMovedIndex *index, const GPtrArray *lists,
                      PwTrialKind kind)
{
    PwTrial *trial = g_new(PwTrial, 1);
    *trial = (PwTrial){moves, index,
                       .stand_ins = g_ptr_array_new_with_free_func((GDestroyNotify)pw_pin_free),
                       .originals = g_hash_table_new(NULL, NULL)};
    g_autoptr(GPtrArray) views = pw_list_views_new();
    PW_FOREACH(const PwPinList, list, lists) {
        PwPinList *view = pw_list_views_add(views, list);
        substitute(trial, view->pins, kind);
        substitute(trial, view->constraints, kind);
    }
    trial->planning = pw_planning_new(moves->fetcher, index->config, index->published, views);
    /* This spares the search for what is `held-back`, which means nothing for these ranges. */
    if (kind == PW_TRY_RANGES)
        trial->planning->context.guiding_pins = views;
    return trial;
}

void pw_trial_free(PwTrial *trial)
{
    pw_planning_free(trial->planning);
    g_hash_table_unref(trial->originals);
    g_ptr_array_unref(trial->stand_ins);
    g_free(trial);
}

const PwPin *pw_trial_original(const PwTrial *trial, const PwPin *pin)
{
    return g_hash_table_lookup(trial->originals, pin) ?: pin;
}

PwMove *pw_trial_move(const PwTrial *trial, const PwPin *pin)
{
    return g_hash_table_lookup(trial->moves->by_pin, g_hash_table_lookup(trial->originals, pin));
}

static void add_move(PwMoveArray *moves, PwMove *move)
{
    if (move && !g_ptr_array_find(&moves->untyped, move, NULL))
        pw_move_array_append(moves, move);
}

PwMoveArray *pw_trial_blamed_moves(const PwTrial *trial, const PwProblem *problem)
{
    const PwPlan *plan = trial->planning->plan;
    PwMoveArray *blamed = pw_move_array_borrowing();
    PW_FOREACH(const PwPin, pin, problem->pins)
        add_move(blamed, pw_trial_move(trial, pin));
    g_autoptr(GHashTable) filenames = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(const PwFilename, name, problem->files)
        g_hash_table_add(filenames, name->text);
    g_autoptr(GHashTable) nodes = pw_plan_nodes_reaching(plan->nodes, filenames);
    PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes)
        PW_FOREACH(const PwPlanNode, root, outcome->roots)
            if (g_hash_table_contains(nodes, root))
                add_move(blamed, pw_trial_move(trial, outcome->pin));
    return blamed;
}

PwProblems *pw_trial_judge(PwMirror *mirror, const PwPlanning *planning)
{
    const char *name = planning->context.config->name;
    PwIndexRecord *record = pw_mirror_record(mirror, name);
    g_autoptr(PwProposal) proposal = pw_proposal_new(PW_PROPOSAL_SYNC, record->index);
    g_autoptr(PwEvidence) evidence = pw_gather_evidence(mirror, record, planning->lists);
    pw_proposal_add_plan(proposal, planning->plan);
    /* Its notes would be about pins that nobody may ever have. */
    const PwEvents *events = g_steal_pointer(&mirror->opening.events);
    pw_commit_judge(mirror,
                    &(PwCommit){.record = record, .proposal = proposal, .evidence = evidence});
    mirror->opening.events = events;
    PwProblems *problems = pw_problems_new();
    pw_problems_add_all(problems, proposal->problems, name);
    pw_problems_add_all(problems, proposal->open, name);
    return problems;
}
