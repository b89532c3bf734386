#include "ops/bump.h"

#include "base/stop.h"
#include "base/text.h"
#include "mirror/lookup.h"
#include "mirror/move_search.h"
#include "mirror/move_trial.h"

void pw_bump_clear(PwBump *bump)
{
    g_clear_pointer(&bump->moves, pw_moves_free);
    g_clear_pointer(&bump->fetcher, pw_fetcher_free);
    g_clear_pointer(&bump->bounds, g_ptr_array_unref);
    g_clear_pointer(&bump->files, g_ptr_array_unref);
    if (bump->diff)
        g_string_free(bump->diff, true);
}

static bool read_bounds(char **texts, GPtrArray *bounds, GError **error)
{
    for (; *texts; texts++) {
        PwRequirement *bound =
            pw_lookup_requirement(*texts, "NAME, or a bound such as 'NAME<2'", error);
        if (!bound)
            return false;
        g_ptr_array_add(bounds, bound);
    }
    return true;
}

static bool fail_unmovable(const PwPinList *list, const PwPin *pin, GError **error)
{
    if (list->lock_tool)
        return pw_fail(error, PW_ERROR_USAGE, "%s is in the lock file %s\nupdate that with %s",
                       pin->requirement->project, list->name, list->lock_tool);
    return pw_fail(error, PW_ERROR_USAGE, "%s: %s is no == pin%s", pin->place,
                   pin->requirement->text,
                   pin->files ? "" : "\nsync gives it its newest match by itself");
}

static bool check_bound(const PwMoves *moves, const PwRequirement *bound, GError **error)
{
    PW_FOREACH(const PwMove, move, moves->all)
        if (pw_moves_bound_names(moves, bound, move))
            return true;
    g_autoptr(GPtrArray) pinned = g_ptr_array_new();
    PW_FOREACH(const PwMovedIndex, index, moves->indexes)
        PW_FOREACH(const PwPinList, list, index->is_asked ? index->lists : NULL)
            PW_FOREACH(const PwPin, pin, list->pins) {
                if (g_str_equal(pin->requirement->project, bound->project))
                    return fail_unmovable(list, pin, error);
                g_ptr_array_add(pinned, pin->requirement->project);
            }
    g_ptr_array_add(pinned, NULL);
    g_autofree char *nearest =
        pw_text_nearest_line(bound->project, (const char *const *)pinned->pdata);
    return pw_fail(error, PW_ERROR_USAGE, "no pin names %s%s", bound->project, nearest);
}

/* What is not read of a list could be a pin that the others must go with. */
static bool check_lists(const PwMoves *moves, GError **error)
{
    bool are_whole = true;
    PW_FOREACH(const PwMovedIndex, index, moves->indexes) {
        if (!index->is_planned || !pw_pin_lists_have_errors(index->lists))
            continue;
        PW_FOREACH(const PwPinList, list, index->lists)
            pw_problems_add_all(moves->fetcher->mirror->problems, list->problems,
                                index->config->name);
        are_whole = false;
    }
    return are_whole ||
           pw_fail(error, PW_ERROR_FAILED, "no pin is moved while a list cannot be read in full");
}

static bool is_moved(const PwMoves *moves, const PwPin *pin)
{
    const PwMove *move = g_hash_table_lookup(moves->by_pin, pin);
    return move && move->chosen;
}

static bool has_moved_pin(const PwMoves *moves, const PwMovedIndex *index)
{
    PW_FOREACH(const PwPinList, list, index->lists)
        PW_FOREACH(const PwPin, pin, list->pins)
            if (is_moved(moves, pin))
                return true;
    return false;
}

static void report_remaining_errors(const PwMoves *moves, const PwMovedIndex *index)
{
    PwProblems *problems = moves->fetcher->mirror->problems;
    const char *name = index->config->name;
    PW_FOREACH(const PwProblem, problem, index->is_asked ? index->before->plan->problems : NULL) {
        bool has_moved = false;
        PW_FOREACH(const PwPin, pin, problem->pins)
            has_moved |= is_moved(moves, pin);
        if (pw_problem_code_severity(problem->code) == PW_SEVERITY_ERROR && !has_moved)
            pw_problems_add_copy(problems, problem, name);
    }
    PW_FOREACH(const PwPinList, list, index->is_asked ? index->lists : NULL)
        PW_FOREACH(const PwProblem, problem, list->problems)
            if (problem->code != PW_PROBLEM_IGNORED_OPTION)
                pw_problems_add_copy(problems, problem, name);
    if (index->published->hold && has_moved_pin(moves, index))
        pw_problems_add(problems, PW_PROBLEM_HELD, name, NULL,
                        "%s is held after a rollback, and changing its pins ends that\n"
                        "the next sync brings back all that they ask for",
                        name);
}

/* Where the page states no hash, only the file can tell it. */
static bool take_hash(PwFetcher *fetcher, const PwPlan *plan, const PwFilename *name,
                      GPtrArray *hashes, GError **error)
{
    const char *sha256 = pw_index_find(plan->files, name)->file->sha256;
    PW_FOREACH(PwLink, link, sha256 ? NULL : plan->links) {
        if (!g_str_equal(link->name->text, name->text))
            continue;
        g_autoptr(PwLinkArray) one = pw_link_array_borrowing();
        pw_link_array_append(one, link);
        pw_fetcher_download(fetcher, one);
        if (link->error)
            return pw_fail(error, PW_ERROR_FAILED, "%s\nits hash is needed, so no pin is moved",
                           link->error->message);
        sha256 = link->sha256;
    }
    g_ptr_array_add(hashes, g_strconcat("sha256:", sha256, NULL));
    return true;
}

/* Adds the hashes of the files that the index will take. An alias has one of its own. */
static bool complete_hashes(const PwMoves *moves, const PwMovedIndex *index, GError **error)
{
    g_autoptr(PwTrial) trial = pw_trial_new(moves, index, index->lists, PW_TRY_CHOSEN);
    bool has_hashes = false;
    PW_FOREACH(const PwPin, pin, trial->stand_ins)
        has_hashes |= pw_trial_original(trial, pin)->hashes != NULL;
    if (!has_hashes)
        return true;
    if (!pw_planning_run_one(moves->fetcher, trial->planning, error))
        return false;
    const PwPlan *plan = trial->planning->plan;
    PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes) {
        const PwMove *move = pw_trial_move(trial, outcome->pin);
        PW_FOREACH(const PwPlanNode, root, move && move->pin->hashes ? outcome->roots : NULL)
            PW_FOREACH(const PwFilename, name, root->filenames)
                if (!take_hash(moves->fetcher, plan, name, move->chosen->hashes, error))
                    return false;
    }
    return true;
}

/* The real project's files are not what a pin of an old name installs. */
static void forget_hashes_if_renamed(const PwMove *move)
{
    if (move->chosen && !g_str_equal(move->project, move->pin->requirement->project))
        g_ptr_array_set_size(move->chosen->hashes, 0);
}

static bool edit_pin(const PwMoves *moves, const PwMove *move, GError **error)
{
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(char, hash, move->chosen->hashes)
        g_hash_table_add(distinct, hash);
    g_autoptr(GPtrArray) hashes = pw_text_sorted_keys(distinct);
    return pw_editable_file_move_pin(pw_moves_file(moves, move), move->line, move->pin,
                                     move->chosen->spelling, hashes) ||
           pw_fail(error, PW_ERROR_FAILED, "%s: cannot find %s there, so no pin is moved",
                   move->pin->place, move->pin->requirement->text);
}

static void write_diff(PwBump *bump, const char *directory)
{
    g_autofree char *real = realpath(directory, NULL);
    g_autofree char *prefix = g_strconcat(real ?: directory, "/", NULL);
    PW_FOREACH(PwEditableFile, file, bump->moves->files) {
        char *name = file->path + (g_str_has_prefix(file->path, prefix) ? strlen(prefix) : 0);
        if (file->edits->len)
            g_ptr_array_add(bump->files, name);
        pw_edits_write_diff(file->edits, file->original, name + (*name == '/'), bump->diff);
    }
}

bool pw_bump(PwMirror *mirror, const PwBumpRequest *request, PwBump *bump, GError **error)
{
    *bump = (PwBump){.bounds = g_ptr_array_new_with_free_func((GDestroyNotify)pw_requirement_unref),
                     .files = g_ptr_array_new(),
                     .diff = g_string_new(NULL)};
    if (!read_bounds(request->requirements, bump->bounds, error))
        return false;
    bump->fetcher = pw_fetcher_new(mirror, mirror->opening.offline, error);
    if (!bump->fetcher)
        return false;
    PwMoves *moves = bump->moves = pw_moves_new(bump->fetcher, request->indexes, bump->bounds);
    if (!check_lists(moves, error))
        return false;
    PW_FOREACH(const PwRequirement, bound, bump->bounds)
        if (!check_bound(moves, bound, error))
            return false;
    if (!pw_moves_find_newer(moves, mirror->problems, error) ||
        !pw_moves_search(moves, mirror->problems, error))
        return false;

    PW_FOREACH(const PwMove, move, moves->all)
        forget_hashes_if_renamed(move);
    PW_FOREACH(const PwMovedIndex, index, moves->indexes) {
        report_remaining_errors(moves, index);
        if (index->before && !complete_hashes(moves, index, error))
            return false;
    }
    PW_FOREACH(const PwMove, move, moves->all)
        if (move->chosen && !edit_pin(moves, move, error))
            return false;
    write_diff(bump, mirror->config->directory);
    return pw_stop_check(error) && pw_db_check(mirror->db, error) &&
           (request->dry_run || pw_editable_files_save(moves->files, error));
}
