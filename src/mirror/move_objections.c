#include "mirror/move_objections.h"

struct PwBaseline {
    const PwMovedIndex *index;
    GHashTable *outcomes; /* PwPin to its PwOutcome */
    GHashTable *problems; /* their keys, as a set */
    bool is_judged;       /* then the gate's problems are among them */
    /* Each PwPin of a list that pip installs with --require-hashes, to the set of its projects. */
    GHashTable *hashed_lists;
};

typedef struct {
    PwBaseline *baseline;
    const PwTrial *trial;
    PwObjections *found;
} Review;

void pw_objection_free(PwObjection *objection)
{
    pw_move_array_unref(objection->suspects);
    g_free(objection->why);
    g_free(objection->key);
    g_free(objection);
}

bool pw_objections_is_fault(const PwProblem *problem)
{
    return problem->code == PW_PROBLEM_UNREACHABLE || problem->code == PW_PROBLEM_FETCH_FAILED;
}

/* What makes a problem the same before and after a move. Its message cannot, since it names
 * versions. Each advisory, and each release that is too new, counts as a problem of its own. */
static char *key_of(const PwProblem *problem)
{
    return g_strjoin(
        " ", pw_problem_code_name(problem->code), problem->subject ?: "",
        problem->code == PW_PROBLEM_TOO_NEW ? problem->release : problem->other_subjects, NULL);
}

static void note_problems(PwBaseline *baseline, const PwProblems *problems)
{
    PW_FOREACH(const PwProblem, problem, problems)
        g_hash_table_add(baseline->problems, key_of(problem));
}

/* A project that the pin brings and `pinned` lacks, or NULL. */
static char *find_unpinned(const PwPlan *plan, const PwOutcome *outcome, GHashTable *pinned)
{
    g_autoptr(PwIndex) brought =
        outcome->roots ? pw_plan_nodes_entries(outcome->roots, plan->files) : NULL;
    g_autoptr(PwEntryArray) entries = brought ? pw_index_entries(brought) : NULL;
    PW_FOREACH(PwEntry, entry, entries)
        if (!g_hash_table_contains(pinned, entry->name->project))
            return g_strdup(entry->name->project);
    return NULL;
}

static void note_if_hashed(PwBaseline *baseline, const PwPinList *list)
{
    g_autoptr(GHashTable) pinned = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(const PwPin, pin, list->pins) {
        if (!pin->hashes)
            return;
        g_hash_table_add(pinned, pin->requirement->project);
    }
    PW_FOREACH(const PwPin, pin, list->pins) {
        g_autofree char *unpinned = find_unpinned(
            baseline->index->before->plan, g_hash_table_lookup(baseline->outcomes, pin), pinned);
        if (unpinned)
            return;
    }
    PW_FOREACH(PwPin, pin, list->pins)
        g_hash_table_insert(baseline->hashed_lists, pin, g_hash_table_ref(pinned));
}

PwBaseline *pw_baseline_new(const PwMovedIndex *index)
{
    PwBaseline *baseline = g_new(PwBaseline, 1);
    *baseline = (PwBaseline){index, g_hash_table_new(NULL, NULL),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             .hashed_lists = g_hash_table_new_full(
                                 NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref)};
    PW_FOREACH_VALUE(PwOutcome, outcome, index->before->plan->outcomes)
        g_hash_table_insert(baseline->outcomes, (void *)outcome->pin, outcome);
    note_problems(baseline, index->before->plan->problems);
    PW_FOREACH(const PwPinList, list, index->lists)
        note_if_hashed(baseline, list);
    return baseline;
}

void pw_baseline_free(PwBaseline *baseline)
{
    g_hash_table_unref(baseline->outcomes);
    g_hash_table_unref(baseline->problems);
    g_hash_table_unref(baseline->hashed_lists);
    g_free(baseline);
}

/* Takes `suspects`. If it is empty, every move of the trial is a suspect. */
static PwObjection *add_objection(Review *review, PwObstacle obstacle, const char *key,
                                  const char *why, PwMoveArray *suspects)
{
    const PwMovedIndex *index = review->trial->index;
    PW_FOREACH(const PwPin, pin, suspects->len ? NULL : review->trial->stand_ins)
        pw_move_array_append(suspects, pw_trial_move(review->trial, pin));
    PwObjection *objection = g_new(PwObjection, 1);
    *objection = (PwObjection){obstacle,
                               index->is_asked ? g_strdup(why)
                                               : g_strdup_printf("%s shares the pin, and there %s",
                                                                 index->config->name, why),
                               g_strdup(key), .suspects = suspects};
    pw_objections_append(review->found, objection);
    return objection;
}

static PwObstacle obstacle_of(const PwProblem *problem)
{
    switch (problem->code) {
    case PW_PROBLEM_CONFLICT:
        return PW_OBSTACLE_CONFLICT;
    case PW_PROBLEM_GAP:
        return PW_OBSTACLE_TARGETS;
    case PW_PROBLEM_TOO_NEW:
        return PW_OBSTACLE_COOLDOWN;
    case PW_PROBLEM_VULNERABLE:
        return PW_OBSTACLE_VULNERABLE;
    default:
        return PW_OBSTACLE_PROBLEM;
    }
}

static void object_to_problem(Review *review, const PwProblem *problem)
{
    bool is_conflict = problem->code == PW_PROBLEM_CONFLICT;
    g_autofree char *key = key_of(problem);
    g_autofree char *why =
        is_conflict ? g_strconcat("it does not install with the rest of the list",
                                  strchr(problem->message, '\n'), NULL)
                    : g_strdup_printf("a sync would report `%s`\n%s",
                                      pw_problem_code_name(problem->code), problem->message);
    add_objection(review, obstacle_of(problem), key, why,
                  pw_trial_blamed_moves(review->trial, problem))
        ->is_fault = pw_objections_is_fault(problem);
}

/* A problem that the index has already is no objection, unless it would refuse a moved pin. */
static bool is_objection(const Review *review, const PwProblem *problem)
{
    PwSeverity severity = problem->severity;
    if (problem->code == PW_PROBLEM_CONFLICT)
        return true;
    if (severity == PW_SEVERITY_ALLOWED)
        return problem->code == PW_PROBLEM_TOO_NEW && problem->files &&
               !pw_index_find(review->baseline->index->before->plan->files,
                              g_ptr_array_index(problem->files, 0));
    g_autofree char *key = key_of(problem);
    if (!g_hash_table_contains(review->baseline->problems, key))
        return true;
    g_autoptr(PwMoveArray) blamed = pw_trial_blamed_moves(review->trial, problem);
    PW_FOREACH_VALUE(const PwOutcome, outcome, review->trial->planning->plan->outcomes)
        if (outcome->failed && severity == PW_SEVERITY_ERROR &&
            g_ptr_array_find(&blamed->untyped, pw_trial_move(review->trial, outcome->pin), NULL))
            return true;
    return false;
}

static void review_problems(Review *review, const PwProblems *problems)
{
    PW_FOREACH(const PwProblem, problem, problems)
        if (is_objection(review, problem))
            object_to_problem(review, problem);
}

static void object_to_outcome(Review *review, const PwOutcome *outcome, PwObstacle obstacle,
                              const char *why)
{
    PwMoveArray *suspects = pw_move_array_borrowing();
    if (pw_trial_move(review->trial, outcome->pin))
        pw_move_array_append(suspects, pw_trial_move(review->trial, outcome->pin));
    add_objection(review, obstacle, why, why, suspects);
}

/* These hold whatever the index allows. */
static void review_outcome(Review *review, const PwOutcome *outcome)
{
    const PwTrial *trial = review->trial;
    const PwPin *original = pw_trial_original(trial, outcome->pin);
    const PwOutcome *before = g_hash_table_lookup(review->baseline->outcomes, original);
    GHashTable *pinned = g_hash_table_lookup(review->baseline->hashed_lists, original);
    PwTargetSet lost = pw_target_set_minus(outcome->lacking, before->lacking);
    g_autofree char *unpinned = pinned && original != outcome->pin
                                    ? find_unpinned(trial->planning->plan, outcome, pinned)
                                    : NULL;
    g_autofree char *why = NULL;
    if (outcome->failed && original != outcome->pin) {
        why = g_strdup_printf("it cannot be had\n%s", outcome->failure);
        object_to_outcome(review, outcome, PW_OBSTACLE_PROBLEM, why);
    } else if (pw_target_set_any(lost)) {
        g_autofree char *targets = pw_targets_describe(trial->index->config->targets, lost);
        why = g_strdup_printf("%s would no longer install on %s\n%s",
                              original->requirement->project, targets, outcome->failure);
        object_to_outcome(review, outcome, PW_OBSTACLE_TARGETS, why);
    } else if (unpinned) {
        why = g_strdup_printf("it needs %s, and a list with hashes must pin all that it needs",
                              unpinned);
        object_to_outcome(review, outcome, PW_OBSTACLE_CONFLICT, why);
    }
}

/* The gate looks at the whole index, so it is asked last. */
PwObjections *pw_objections_find(PwBaseline *baseline, const PwTrial *trial)
{
    Review review = {baseline, trial, pw_objections_new()};
    const PwPlan *plan = trial->planning->plan;
    pw_policy_apply(&trial->index->config->policy, plan->problems);
    review_problems(&review, plan->problems);
    if (review.found->len)
        return review.found;
    PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes)
        review_outcome(&review, outcome);
    if (review.found->len)
        return review.found;

    PwMirror *mirror = trial->moves->fetcher->mirror;
    g_autoptr(PwProblems) before =
        baseline->is_judged ? NULL : pw_trial_judge(mirror, baseline->index->before);
    note_problems(baseline, before);
    baseline->is_judged = true;
    g_autoptr(PwProblems) after = pw_trial_judge(mirror, trial->planning);
    review_problems(&review, after);
    return review.found;
}
