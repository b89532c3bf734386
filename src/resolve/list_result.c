#include "resolve/list_result.h"

static void clear_pin(void *data)
{
    g_array_unref(((PwPinResult *)data)->solutions);
    g_clear_pointer(&((PwPinResult *)data)->siblings, g_ptr_array_unref);
    g_array_unref(((PwPinResult *)data)->failures);
}

static void clear_conflict(void *data)
{
    g_hash_table_unref(((PwConflict *)data)->pins);
}

PwListResult *pw_list_result_new(const PwPinList *list)
{
    PwListResult *result = g_new(PwListResult, 1);
    *result = (PwListResult){
        .list = list,
        .pins = g_array_sized_new(false, false, sizeof(PwPinResult), list->pins->len),
        .conflicts = g_array_new(false, false, sizeof(PwConflict)),
        .solutions = g_ptr_array_new_with_free_func((GDestroyNotify)pw_solution_free),
        .file_pins = g_ptr_array_new_with_free_func((GDestroyNotify)pw_pin_free),
        .constraints = pw_pins_by_project(list->constraints),
        .left_out = g_hash_table_new(NULL, NULL)};
    g_array_set_clear_func(result->pins, clear_pin);
    g_array_set_clear_func(result->conflicts, clear_conflict);
    for (unsigned i = 0; i < list->pins->len; i++) {
        PwPinResult pin = {.pin = list->pins->pdata[i],
                           .solutions = g_array_new(false, false, sizeof(PwPinSolution)),
                           .failures = g_array_new(false, false, sizeof(PwPinFailure))};
        g_array_append_val(result->pins, pin);
    }
    return result;
}

void pw_list_result_free(PwListResult *result)
{
    g_array_unref(result->pins);
    g_array_unref(result->conflicts);
    g_ptr_array_unref(result->solutions);
    g_ptr_array_unref(result->file_pins);
    g_hash_table_unref(result->constraints);
    g_hash_table_unref(result->left_out);
    g_free(result);
}

static bool are_equal(const PwExplanation *a, const PwExplanation *b)
{
    return a->headline == b->headline && a->details == b->details;
}

void pw_pin_failures_add(GArray *failures, PwExplanation explanation, bool is_fault,
                         PwTargetSet targets)
{
    PW_FOREACH_VALUE(PwPinFailure, earlier, failures) {
        if (are_equal(&earlier->explanation, &explanation)) {
            earlier->targets = pw_target_set_union(earlier->targets, targets);
            return;
        }
    }
    PwPinFailure failure = {explanation, is_fault, targets};
    g_array_append_val(failures, failure);
}

PwConflict *pw_list_result_conflict(PwListResult *result, const PwSolution *solution,
                                    PwTargetSet targets)
{
    PW_FOREACH_VALUE(PwConflict, earlier, result->conflicts) {
        if (are_equal(&earlier->failure.explanation, &solution->explanation)) {
            earlier->failure.targets = pw_target_set_union(earlier->failure.targets, targets);
            return earlier;
        }
    }
    PwConflict conflict = {{solution->explanation, solution->status == PW_UNSOLVED_FAULT, targets},
                           g_hash_table_new(NULL, NULL)};
    g_array_append_val(result->conflicts, conflict);
    return &g_array_index(result->conflicts, PwConflict, result->conflicts->len - 1);
}

void pw_conflict_blame(PwConflict *conflict, const PwSolution *solution)
{
    PW_FOREACH(PwPin, pin, solution->conflicting)
        g_hash_table_add(conflict->pins, pin);
}
