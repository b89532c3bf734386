/* Which installer pages are written or removed, and in what order. */
#include "site/pages.h"

#include "base/fs.h"
#include "base/parallel.h"
#include "base/text.h"
#include "site/owner.h"
#include "site/page.h"
#include "site/simple.h"

/* One project's way from what is shown to what the index has. */
typedef struct {
    PwPage *gain; /* written before the index's page; or NULL */
    PwPage *loss; /* written after it; or NULL */
} Move;

typedef struct {
    const char *root;
    const PwIndex *shown, *index;
    GPtrArray *projects; /* those of `index`, sorted */
    GHashTable *moves;   /* by project */
} Plan;

static void free_move(void *data)
{
    Move *move = data;
    g_clear_pointer(&move->gain, pw_page_free);
    g_clear_pointer(&move->loss, pw_page_free);
    g_free(move);
}

static void clear_plan(Plan *plan)
{
    g_ptr_array_unref(plan->projects);
    g_hash_table_unref(plan->moves);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, clear_plan)

/* Merges two sorted arrays, whose files stay theirs. Of two equals, it has the new one. */
static PwEntryArray *unite(const PwEntryArray *old, const PwEntryArray *new)
{
    PwEntryArray *both = pw_entry_array_borrowing();
    for (PwEntryMerge merge = {.lefts = old, .rights = new}; pw_entry_merge_next(&merge);)
        pw_entry_array_append(both, merge.right ?: merge.left);
    return both;
}

static PwPage *plan_page(const Plan *plan, const char *project, const PwEntryArray *entries)
{
    PwPage *page = pw_page_new(plan->root, plan->index->name, project);
    pw_page_plan_project(page, plan->index->name, entries);
    return page;
}

static void plan_move(unsigned turn, void *data)
{
    const Plan *plan = data;
    const char *project = plan->projects->pdata[turn];
    Move *move = g_hash_table_lookup(plan->moves, project);
    const PwEntryArray *new = pw_index_project(plan->index, project);
    const PwEntryArray *old = plan->shown ? pw_index_project(plan->shown, project) : NULL;
    g_autoptr(PwEntryArray) both = old ? unite(old, new) : NULL;
    if (!both || both->len == new->len) {
        move->gain = plan_page(plan, project, new);
        return;
    }
    move->loss = plan_page(plan, project, new);
    if (both->len == old->len)
        return;
    /* A file that a killed run already made final must not list again what may be gone. */
    move->gain = plan_page(plan, project, both);
    for (unsigned i = 0; i < PW_PAGE_FILES; i++)
        if (!move->loss->pending[i])
            g_clear_pointer(&move->gain->pending[i], g_bytes_unref);
}

/* Formats, compares and compresses on all cores. Nothing is written yet. */
static void plan_moves(Plan *plan)
{
    plan->moves = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_move);
    plan->projects = pw_text_sorted_keys(plan->index->projects);
    PW_FOREACH(char, project, plan->projects)
        g_hash_table_insert(plan->moves, project, g_new0(Move, 1));
    pw_parallel_for(plan->projects->len, plan_move, plan);
}

/* The index's own strings, with what a project needs before it. */
static GPtrArray *projects_by_rank(const PwIndex *index)
{
    g_autoptr(GPtrArray) ranks = pw_index_ranks(index);
    GPtrArray *projects = g_ptr_array_new();
    PW_FOREACH(GPtrArray, rank, ranks)
        g_ptr_array_extend(projects, rank, NULL, NULL);
    return projects;
}

static bool write_state(const Plan *plan, PwBatch *batch, GError **error)
{
    g_autofree char *path = pw_page_state_path(plan->root, plan->index->name);
    g_autoptr(GBytes) text = pw_simple_state_json(plan->index);
    return pw_owner_file_holds(path, text) || pw_batch_write(batch, path, text, error);
}

static bool write_gains(const Plan *plan, PwBatch *batch, GError **error)
{
    g_autoptr(GPtrArray) projects = projects_by_rank(plan->index);
    PW_FOREACH(char, project, projects) {
        const Move *move = g_hash_table_lookup(plan->moves, project);
        if (move->gain && !pw_page_write(move->gain, batch, error))
            return false;
    }
    return true;
}

static PwPage *plan_index_page(const Plan *plan)
{
    PwPage *page = pw_page_new(plan->root, plan->index->name, NULL);
    pw_page_plan_index(page, plan->index);
    return page;
}

static void remove_page(const char *root, const char *index, const char *project, bool known,
                        PwBatch *batch)
{
    g_autoptr(PwPage) page = pw_page_new(root, index, project);
    pw_page_remove(page, known, batch);
}

static bool write_losses(const Plan *plan, PwBatch *batch, GError **error)
{
    g_autoptr(GPtrArray) projects = projects_by_rank(plan->shown);
    for (unsigned i = projects->len; i-- > 0;) {
        const Move *move = g_hash_table_lookup(plan->moves, projects->pdata[i]);
        if (!move)
            remove_page(plan->root, plan->index->name, projects->pdata[i], true, batch);
        else if (move->loss && !pw_page_write(move->loss, batch, error))
            return false;
    }
    return true;
}

/* The projects that have a page of ours, though the index lacks them. */
static GPtrArray *find_leftovers(const char *root, const PwIndex *index, GError **error)
{
    g_autofree char *directory = g_build_filename(root, index->name, NULL);
    g_autoptr(GPtrArray) names = pw_fs_list(directory, error);
    if (!names)
        return NULL;
    GPtrArray *leftovers = g_ptr_array_new_with_free_func(g_free);
    PW_FOREACH(char, name, names)
        if (!pw_index_project(index, name) && pw_page_project_exists(root, index->name, name))
            g_ptr_array_add(leftovers, g_strdup(name));
    return leftovers;
}

static bool remove_leftovers(const char *root, const PwIndex *index, PwBatch *batch, GError **error)
{
    g_autoptr(GPtrArray) leftovers = find_leftovers(root, index, error);
    PW_FOREACH(const char, leftover, leftovers)
        remove_page(root, index->name, leftover, false, batch);
    return leftovers != NULL;
}

bool pw_pages_render(const char *root, const PwIndex *shown, const PwIndex *index, GError **error)
{
    g_auto(Plan) plan = {.root = root, .shown = shown, .index = index};
    plan_moves(&plan);
    g_autoptr(PwPage) index_page = plan_index_page(&plan);
    g_autoptr(PwBatch) batch = pw_batch_new(root);
    return write_state(&plan, batch, error) && write_gains(&plan, batch, error) &&
           pw_page_write(index_page, batch, error) &&
           (shown ? write_losses(&plan, batch, error)
                  : remove_leftovers(root, index, batch, error)) &&
           pw_batch_commit(batch, error);
}

bool pw_pages_remove(const char *root, const PwIndex *shown, GError **error)
{
    g_autoptr(PwBatch) batch = pw_batch_new(root);
    g_autoptr(GPtrArray) projects = projects_by_rank(shown);
    g_autofree char *state = pw_page_state_path(root, shown->name);
    remove_page(root, shown->name, NULL, true, batch);
    if (!remove_leftovers(root, shown, batch, error))
        return false;
    for (unsigned i = projects->len; i-- > 0;)
        remove_page(root, shown->name, projects->pdata[i], true, batch);
    pw_batch_remove(batch, state);
    return pw_batch_commit(batch, error);
}

static bool check_file(const char *path, const char *mark, GError **error)
{
    PwOwner owner = pw_owner_of(path, mark);
    if (owner == PW_OWNER_OTHER)
        return pw_owner_fail_taken(path, error);
    return owner != PW_OWNER_STRANGER ||
           pw_fail(error, PW_ERROR_FAILED,
                   "cannot write %s: a file that pinwheel did not write is in the way; move it",
                   path);
}

bool pw_pages_check_place(const char *root, const char *index, const char *project, GError **error)
{
    g_autoptr(PwPage) page = pw_page_new(root, index, project);
    for (unsigned i = 0; i < PW_PAGE_FILES; i++)
        if (!check_file(page->paths[i], page->mark, error))
            return false;
    g_autofree char *state = project ? NULL : pw_page_state_path(root, index);
    return !state || check_file(state, PW_GENERATOR_STATE, error);
}

static void report_file(const char *root, const char *path, GPtrArray *faults)
{
    const char *fault = pw_fs_size(path) < 0 ? "is missing" : "differs from the database";
    const char *relative = path + strlen(root);
    g_ptr_array_add(faults, g_strconcat(relative + (*relative == '/'), " ", fault, NULL));
}

static void report_page(const char *root, const PwPage *page, GPtrArray *faults)
{
    for (unsigned i = 0; i < PW_PAGE_FILES; i++)
        if (page->pending[i])
            report_file(root, page->paths[i], faults);
}

static void report_leftovers(const char *root, const PwIndex *index, GPtrArray *faults)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) leftovers = find_leftovers(root, index, &error);
    if (!leftovers)
        g_ptr_array_add(faults, g_strdup(error->message));
    PW_FOREACH(const char, leftover, leftovers)
        g_ptr_array_add(faults, g_strdup_printf("%s/%s is left over: the index has no such project",
                                                index->name, leftover));
}

GPtrArray *pw_pages_verify(const char *root, const PwIndex *index)
{
    g_auto(Plan) plan = {.root = root, .index = index};
    plan_moves(&plan);
    g_autoptr(PwPage) index_page = plan_index_page(&plan);
    g_autofree char *state_path = pw_page_state_path(root, index->name);
    g_autoptr(GBytes) state = pw_simple_state_json(index);

    GPtrArray *faults = g_ptr_array_new_with_free_func(g_free);
    if (!pw_owner_file_holds(state_path, state))
        report_file(root, state_path, faults);
    report_page(root, index_page, faults);
    for (unsigned i = 0; i < plan.projects->len; i++) {
        const Move *move = g_hash_table_lookup(plan.moves, plan.projects->pdata[i]);
        report_page(root, move->gain, faults);
    }
    report_leftovers(root, index, faults);
    return faults;
}
