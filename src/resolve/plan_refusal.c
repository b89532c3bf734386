/* Takes refused pins out of a plan, with all that only they need. */
#include "resolve/plan.h"

static bool has_release(const PwPlan *plan, const char *project, const char *version)
{
    return pw_index_find_version(plan->files, project, version);
}

/* Removes the items that are not `is_kept`, in one pass. */
static void filter(GPtrArray *items, const PwPlan *plan,
                   bool (*is_kept)(const PwPlan *plan, const void *item))
{
    unsigned kept = 0;
    for (unsigned i = 0; i < items->len; i++) {
        void *item = items->pdata[i];
        if (!is_kept(plan, item))
            continue;
        items->pdata[i] = items->pdata[kept];
        items->pdata[kept++] = item;
    }
    g_ptr_array_set_size(items, (int)kept);
}

static bool keeps_link(const PwPlan *plan, const void *link)
{
    return pw_index_find(plan->files, ((const PwLink *)link)->name);
}

static bool keeps_rename(const PwPlan *plan, const void *item)
{
    const PwRename *rename = item;
    return has_release(plan, rename->requested, rename->version);
}

static bool keeps_reason(const PwPlan *plan, const void *item)
{
    const PwReason *reason = item;
    return has_release(plan, reason->project, reason->version) &&
           (reason->place || has_release(plan, reason->parent_project, reason->parent_version));
}

static void drop_what_failed_pins_need(PwPlan *plan)
{
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes)
        if (!outcome->failed)
            g_ptr_array_extend(roots, outcome->roots, NULL, NULL);
    g_autoptr(PwIndex) all = plan->files;
    plan->files = pw_plan_nodes_entries(roots, all);
    filter(&plan->links->untyped, plan, keeps_link);
    filter(plan->renames, plan, keeps_rename);
    filter(plan->reasons, plan, keeps_reason);
}

static GHashTable *new_files_blamed(const PwPlan *plan, const PwProblem *error,
                                    const PwIndex *published)
{
    GHashTable *filenames = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(const PwFilename, name, error->files) {
        PwEntry *planned = pw_index_find(plan->files, name);
        PwEntry *old = pw_index_find(published, name);
        if (planned && (!old || g_strcmp0(old->file->sha256, planned->file->sha256) != 0))
            g_hash_table_add(filenames, name->text);
    }
    return filenames;
}

static bool is_blamed(const PwOutcome *outcome, GHashTable *pins, GHashTable *nodes)
{
    PW_FOREACH(const PwPlanNode, root, outcome->roots)
        if (g_hash_table_contains(nodes, root))
            return true;
    return g_hash_table_contains(pins, outcome->pin);
}

bool pw_plan_refuse(PwPlan *plan, const PwProblem *error, const PwIndex *published)
{
    g_autoptr(GHashTable) filenames = new_files_blamed(plan, error, published);
    g_autoptr(GHashTable) nodes = pw_plan_nodes_reaching(plan->nodes, filenames);
    g_autoptr(GHashTable) pins = g_hash_table_new(NULL, NULL);
    PW_FOREACH(PwPin, pin, error->pins)
        g_hash_table_add(pins, pin);
    bool refuses = false;
    PW_FOREACH_VALUE(PwOutcome, outcome, plan->outcomes)
        if (!outcome->failed && is_blamed(outcome, pins, nodes))
            outcome->failed = refuses = true;
    if (refuses)
        drop_what_failed_pins_need(plan);
    return refuses;
}
