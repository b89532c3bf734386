#include "mirror/moves.h"

#include "base/groups.h"
#include "model/naming.h"
#include "resolve/toolkit.h"

void pw_move_free(PwMove *move)
{
    g_ptr_array_unref(move->indexes);
    g_clear_pointer(&move->newer, pw_newer_array_unref);
    g_free(move->path);
    g_free(move->project);
    g_free(move);
}

const PwVersion *pw_move_current(const PwMove *move)
{
    return pw_specifier_exact(move->pin->requirement->specifier);
}

void pw_move_rule_out_all(PwMove *move, PwObstacle obstacle, const char *why)
{
    PW_FOREACH(PwNewer, newer, move->newer)
        pw_newer_rule_out(newer, obstacle, "%s", why);
}

static void free_index(void *data)
{
    PwMovedIndex *index = data;
    g_clear_pointer(&index->before, pw_planning_free);
    g_ptr_array_unref(index->lists);
    g_free(index);
}

void pw_moves_free(PwMoves *moves)
{
    g_hash_table_unref(moves->by_pin);
    pw_move_array_unref(moves->all);
    g_ptr_array_unref(moves->files);
    g_ptr_array_unref(moves->indexes);
    g_free(moves);
}

static bool is_other_name(const PwMoves *moves, const PwMove *move, const char *a, const char *b)
{
    const PwIndexConfig *config = g_ptr_array_index(move->indexes, 0);
    g_autofree char *other =
        pw_naming_other_name(moves->fetcher->mirror->config->renames, config->cuda.major, a);
    return g_strcmp0(other, b) == 0;
}

bool pw_moves_bound_names(const PwMoves *moves, const PwRequirement *bound, const PwMove *move)
{
    const char *project = move->pin->requirement->project;
    return g_str_equal(bound->project, project) ||
           is_other_name(moves, move, bound->project, project) ||
           is_other_name(moves, move, project, bound->project);
}

static bool is_selected(const PwMoves *moves, const PwMove *move)
{
    PW_FOREACH(const PwRequirement, bound, moves->bounds)
        if (pw_moves_bound_names(moves, bound, move))
            return true;
    return !moves->bounds || !moves->bounds->len;
}

/* Two indexes may reach one file under two names. */
static PwMove *new_move(const PwMoves *moves, const PwIndexConfig *config, const PwPin *pin)
{
    const char *colon = strrchr(pin->place, ':') ?: pin->place + strlen(pin->place);
    g_autofree char *name = g_strndup(pin->place, (size_t)(colon - pin->place));
    g_autofree char *path =
        g_canonicalize_filename(name, moves->fetcher->mirror->config->directory);
    PwMove *move = g_new(PwMove, 1);
    *move =
        (PwMove){pin, .indexes = g_ptr_array_new(), .path = realpath(path, NULL) ?: g_strdup(path),
                 .line = *colon ? (unsigned)g_ascii_strtoull(colon + 1, NULL, 10) : 0,
                 .group = moves->all->len};
    g_ptr_array_add(move->indexes, (void *)config);
    return move;
}

/* `seen` tells equal pins on one line apart. */
static char *identify(const PwMove *move, GHashTable *seen)
{
    g_autofree char *requirement = pw_requirement_format(move->pin->requirement);
    g_autofree char *text = g_strdup_printf("%s:%u %s", move->path, move->line, requirement);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(seen, text));
    g_hash_table_insert(seen, g_strdup(text), GUINT_TO_POINTER(count + 1));
    return g_strdup_printf("%u %s", count, text);
}

static void link_pins(PwMoves *moves, GHashTable *by_identity, PwMovedIndex *index,
                      const GPtrArray *pins, bool may_add)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PW_FOREACH(const PwPin, pin, pins) {
        if (pin->is_locked || pin->files || !pw_specifier_exact(pin->requirement->specifier))
            continue;
        PwMove *fresh = new_move(moves, index->config, pin);
        g_autofree char *identity = identify(fresh, seen);
        PwMove *move = g_hash_table_lookup(by_identity, identity);
        if (!move && may_add && is_selected(moves, fresh)) {
            pw_move_array_append(moves->all, move = fresh);
            g_hash_table_insert(by_identity, g_steal_pointer(&identity), move);
        } else {
            pw_move_free(fresh);
        }
        if (!move)
            continue;
        g_hash_table_insert(moves->by_pin, (void *)pin, move);
        if (!g_ptr_array_find(move->indexes, index->config, NULL))
            g_ptr_array_add(move->indexes, (void *)index->config);
        move->frozen = index->config->frozen ? index->config : move->frozen;
        index->is_planned |= !index->config->frozen;
    }
}

PwMoves *pw_moves_new(PwFetcher *fetcher, const GPtrArray *asked, const GPtrArray *bounds)
{
    PwMirror *mirror = fetcher->mirror;
    PwMoves *moves = g_new(PwMoves, 1);
    *moves = (PwMoves){fetcher,
                       g_ptr_array_new_with_free_func(free_index),
                       bounds,
                       pw_move_array_new(),
                       g_hash_table_new(NULL, NULL),
                       g_ptr_array_new_with_free_func((GDestroyNotify)pw_editable_file_free)};
    g_autoptr(GHashTable) by_identity =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PW_FOREACH(const PwIndexConfig, config, mirror->config->indexes) {
        bool is_asked = g_ptr_array_find((GPtrArray *)asked, config, NULL);
        PwMovedIndex *index = g_new(PwMovedIndex, 1);
        *index = (PwMovedIndex){config, pw_mirror_record(mirror, config->name)->index,
                                pw_mirror_read_pins(mirror, config, NULL), is_asked,
                                .is_planned = is_asked};
        g_ptr_array_add(moves->indexes, index);
        PW_FOREACH(const PwPinList, list, is_asked ? index->lists : NULL)
            link_pins(moves, by_identity, index, list->pins, true);
    }
    PW_FOREACH(PwMovedIndex, index, moves->indexes)
        PW_FOREACH(const PwPinList, list, index->lists) {
            if (!index->is_asked)
                link_pins(moves, by_identity, index, list->pins, false);
            link_pins(moves, by_identity, index, list->constraints, false);
        }
    return moves;
}

PwEditableFile *pw_moves_file(const PwMoves *moves, const PwMove *move)
{
    PW_FOREACH(PwEditableFile, file, moves->files)
        if (g_str_equal(file->path, move->path))
            return file;
    return NULL;
}

/* The release must suit each further index that reads the pin. */
static void merge_newer(PwMove *move, const PwIndexConfig *config, const PwNewerArray *found)
{
    PW_FOREACH(PwNewer, newer, move->newer) {
        const PwNewer *there = pw_newer_array_find(found, newer->version);
        if (!there)
            pw_newer_rule_out(newer, PW_OBSTACLE_PROBLEM,
                              "%s shares the pin, and its upstream lacks that release",
                              config->name);
        else if (there->obstacle)
            pw_newer_rule_out(newer, there->obstacle, "%s shares the pin, and there %s",
                              config->name, there->why);
        PW_FOREACH(const char, hash, there ? there->hashes : NULL)
            g_ptr_array_add(newer->hashes, g_strdup(hash));
    }
}

static bool is_bounded(const PwMoves *moves, const PwMove *move)
{
    PW_FOREACH(const PwRequirement, bound, moves->bounds)
        if (pw_moves_bound_names(moves, bound, move) && *pw_specifier_text(bound->specifier))
            return true;
    return false;
}

static void find_newer_for_pin(const PwMoves *moves, PwMove *move, const PwNewerFinder *finder,
                               const PwOutcome *outcome)
{
    bool has_target = pw_target_set_any(outcome->wanted);
    if (move->newer && !has_target)
        return;
    PwNewerQuery query = pw_newer_query_for(finder, outcome);
    query.is_bounded = is_bounded(moves, move);
    g_autoptr(PwNewerArray) found = pw_newer_find(finder, &query);
    if (move->has_target) {
        merge_newer(move, finder->context->config, found);
        return;
    }
    g_clear_pointer(&move->newer, pw_newer_array_unref);
    move->newer = g_steal_pointer(&found);
    move->has_target = has_target;
    g_free(move->project);
    move->project = g_strdup(query.project);
}

static bool bounds_allow(const PwMoves *moves, const PwMove *move, const PwVersion *version)
{
    PW_FOREACH(const PwRequirement, bound, moves->bounds)
        if (pw_moves_bound_names(moves, bound, move) &&
            !pw_specifier_contains(bound->specifier, version))
            return false;
    return true;
}

static void join_groups(const PwMoves *moves, unsigned from, unsigned into)
{
    PW_FOREACH(PwMove, move, from != into ? moves->all : NULL)
        move->group = move->group == from ? into : move->group;
}

/* A list may hold several versions of a project, so a sync would not object if two pins that name
 * one release parted. An installer that is given the list would. */
static void respect_other_pin(const PwMoves *moves, PwMove *move, const PwPin *other)
{
    const PwSpecifier *specifier = other->requirement->specifier;
    const PwVersion *exact = pw_specifier_exact(specifier);
    const PwMove *its_move = g_hash_table_lookup(moves->by_pin, other);
    bool agrees = exact ? pw_version_compare_public(exact, pw_move_current(move)) == 0
                        : pw_specifier_contains(specifier, pw_move_current(move));
    if (agrees && its_move) {
        join_groups(moves, its_move->group, move->group);
        return;
    }
    bool is_later = !agrees && exact && pw_version_compare(exact, pw_move_current(move)) > 0;
    PW_FOREACH(PwNewer, newer, move->newer)
        if (agrees && !pw_specifier_contains(specifier, newer->version))
            pw_newer_rule_out(newer, PW_OBSTACLE_BOUND, "%s asks for %s", other->place,
                              other->requirement->text);
        else if (is_later && (bounds_allow(moves, move, exact) ||
                              pw_version_compare(newer->version, exact) >= 0))
            pw_newer_rule_out(newer, PW_OBSTACLE_BOUND, "%s pins a later version beside this one",
                              other->place);
}

static void respect_other_pins(const PwMoves *moves, const PwChooser *chooser,
                               const PwOutcome *first, unsigned count)
{
    g_autoptr(GHashTable) families = pw_groups_new();
    for (const PwOutcome *outcome = first; outcome < first + count; outcome++) {
        g_autofree char *name = pw_chooser_family(chooser, outcome->pin->requirement->project);
        pw_groups_add(families, name, outcome);
    }
    for (const PwOutcome *outcome = first; outcome < first + count; outcome++) {
        PwMove *move = g_hash_table_lookup(moves->by_pin, outcome->pin);
        g_autofree char *name = pw_chooser_family(chooser, outcome->pin->requirement->project);
        PW_FOREACH(const PwOutcome, other,
                   (const GPtrArray *)(move ? g_hash_table_lookup(families, name) : NULL))
            if (other != outcome && pw_target_set_overlaps(outcome->wanted, other->wanted))
                respect_other_pin(moves, move, other->pin);
    }
}

static void find_newer_in_index(PwMoves *moves, const PwMovedIndex *index)
{
    g_autoptr(PwNewerFinder) finder = pw_newer_finder_new(&index->before->context, index->lists);
    const GArray *outcomes = index->before->plan->outcomes;
    PW_FOREACH_VALUE(const PwOutcome, outcome, outcomes) {
        PwMove *move = g_hash_table_lookup(moves->by_pin, outcome->pin);
        if (move)
            find_newer_for_pin(moves, move, finder, outcome);
    }
    unsigned position = 0;
    PW_FOREACH(const PwPinList, list, index->lists) {
        if (list->pins->len)
            respect_other_pins(moves, finder->chooser,
                               &g_array_index(outcomes, PwOutcome, position), list->pins->len);
        position += list->pins->len;
    }
}

/* Those that were asked for go first, since their upstreams say which releases there are. */
static void find_newer_in_indexes(PwMoves *moves)
{
    PW_FOREACH(PwMove, move, moves->all) {
        g_clear_pointer(&move->newer, pw_newer_array_unref);
        move->has_target = false;
    }
    PW_FOREACH(const PwMovedIndex, index, moves->indexes)
        if (index->is_asked)
            find_newer_in_index(moves, index);
    PW_FOREACH(const PwMovedIndex, index, moves->indexes)
        if (!index->is_asked && index->before)
            find_newer_in_index(moves, index);
}

static void apply_bounds(const PwMoves *moves, const PwMove *move)
{
    PW_FOREACH(PwNewer, newer, move->newer) {
        g_autoptr(PwRequirement) moved = pw_newer_requirement(newer, move->pin->requirement);
        if (!pw_specifier_contains(moved->specifier, newer->version))
            pw_newer_rule_out(newer, PW_OBSTACLE_BOUND, "the rest of %s excludes it",
                              move->pin->requirement->text);
        PW_FOREACH(const PwRequirement, bound, moves->bounds)
            if (pw_moves_bound_names(moves, bound, move) &&
                !pw_specifier_contains(bound->specifier, newer->version))
                pw_newer_rule_out(newer, PW_OBSTACLE_BOUND, "%s was asked for", bound->text);
    }
}

static bool check_editable(PwMoves *moves, PwMove *move, GError **error)
{
    PwEditableFile *file = pw_moves_file(moves, move);
    if (!file) {
        file = pw_editable_file_read(move->path, error);
        if (!file)
            return false;
        g_ptr_array_add(moves->files, file);
    }
    if (!pw_editable_file_has_pin(file, move->line, move->pin))
        pw_move_rule_out_all(move, PW_OBSTACLE_UNEDITABLE,
                             "the pin is not written out as NAME==VERSION; change it by hand");
    return true;
}

static bool apply_limits(PwMoves *moves, PwMove *move, GError **error)
{
    apply_bounds(moves, move);
    if (move->frozen) {
        g_autofree char *why =
            g_strdup_printf("the file belongs to %s, which is frozen", move->frozen->name);
        pw_move_rule_out_all(move, PW_OBSTACLE_FROZEN, why);
    }
    if (!move->has_target)
        pw_move_rule_out_all(move, PW_OBSTACLE_TARGETS,
                             "the pin's marker admits no target, so no release can be checked");
    PW_FOREACH(const PwNewer, newer, move->newer)
        if (!newer->obstacle)
            return check_editable(moves, move, error);
    return true;
}

static void report_toolkit(const PwMovedIndex *index, PwProblems *faults)
{
    g_autoptr(PwNewerFinder) finder = pw_newer_finder_new(&index->before->context, index->lists);
    if (finder->toolkit_failure)
        pw_problems_add(faults, finder->toolkit_failure_code, index->config->name,
                        PW_TOOLKIT_PROJECT, "%s\nwithout %s, no pin of NVIDIA's is moved",
                        finder->toolkit_failure, PW_TOOLKIT_PROJECT);
}

bool pw_moves_find_newer(PwMoves *moves, PwProblems *faults, GError **error)
{
    PwFetcher *fetcher = moves->fetcher;
    g_autoptr(GPtrArray) plannings = g_ptr_array_new();
    PW_FOREACH(PwMovedIndex, index, moves->indexes)
        if (index->is_planned) {
            index->before = pw_planning_new(fetcher, index->config, index->published, index->lists);
            g_ptr_array_add(plannings, index->before);
        }
    if (!pw_planning_run(fetcher, plannings, error))
        return false;
    for (find_newer_in_indexes(moves); fetcher->catalogue->misses; find_newer_in_indexes(moves))
        if (!pw_fetcher_fetch_wanted(fetcher, error))
            return false;
    PW_FOREACH(const PwMovedIndex, index, moves->indexes)
        if (index->before)
            report_toolkit(index, faults);
    PW_FOREACH(PwMove, move, moves->all)
        if (!apply_limits(moves, move, error))
            return false;
    return true;
}
