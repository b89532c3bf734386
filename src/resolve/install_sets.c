#include "resolve/install_sets.h"

#include "resolve/installer.h"
#include "resolve/list_solver.h"

typedef struct {
    const PwSolution *solution;
    const PwTargetEval *eval;
    const PwInstaller *installer; /* or NULL, to keep the solution's wheels */
    GArray *members;
    GHashTable *positions; /* PwPick to 1 + its position among the members */
} Builder;

/* Its position. With `named` past the end, it is pinned itself. */
static unsigned add_member(Builder *builder, const PwDependency *dependency, unsigned named)
{
    const PwPick *pick = pw_solution_pick(builder->solution, dependency);
    unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(builder->positions, pick));
    if (known)
        return known - 1;
    const PwCandidate *chosen =
        builder->installer ? pw_installer_file(builder->installer, builder->eval, pick->release)
                           : pick->candidate;
    const PwPin *pin = dependency->pin;
    unsigned position = builder->members->len;
    PwSetMember member = {chosen->entry, MIN(named, position), pin->only ? NULL : pin->place};
    g_array_append_val(builder->members, member);
    g_hash_table_insert(builder->positions, (void *)pick, GUINT_TO_POINTER(position + 1));
    return position;
}

/* A pin of an old name is a pin of the wheel that its alias stands for. */
static const PwDependency *see_through_alias(const PwSolution *solution, const PwDependency *root)
{
    const PwPick *pick = pw_solution_pick(solution, root);
    const char *real = pw_entry_alias_of(pick->candidate->entry);
    PW_FOREACH(const PwDependency, dependency, pick->dependencies)
        if (g_strcmp0(dependency->requirement->project, real) == 0)
            return dependency;
    return root;
}

static GArray *list_members(const PwSolution *solution, const PwTargetEval *eval,
                            const PwInstaller *installer)
{
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Builder builder = {solution, eval, installer, g_array_new(false, false, sizeof(PwSetMember)),
                       positions};
    PW_FOREACH(const PwDependency, root, solution->roots)
        add_member(&builder, see_through_alias(solution, root), G_MAXUINT);
    PW_FOREACH(const PwDependency, root, solution->roots) {
        unsigned named = add_member(&builder, see_through_alias(solution, root), G_MAXUINT);
        g_autoptr(GPtrArray) reached = pw_solution_reach(solution, root, seen);
        PW_FOREACH(const PwDependency, dependency, reached) {
            unsigned count = builder.members->len;
            if (add_member(&builder, dependency, named) == count)
                g_array_index(builder.members, PwSetMember, count).place =
                    g_array_index(builder.members, PwSetMember, named).place;
        }
    }
    return builder.members;
}

static void free_set(void *data)
{
    g_autofree PwInstallSet *set = data;
    g_array_unref(set->members);
}

static void add_sets(GPtrArray *sets, PwChooser *chooser, const PwPinList *list,
                     const PwInstaller *installer)
{
    PwListResult *result = pw_list_result_new(list);
    pw_list_solve(result, chooser);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    PW_FOREACH_VALUE(const PwPinResult, pin, result->pins)
        PW_FOREACH_VALUE(const PwPinSolution, solved, pin->solutions) {
            if (!g_hash_table_add(seen, (void *)solved->solution))
                continue;
            PwInstallSet set = {list_members(solved->solution, chooser->eval, installer),
                                chooser->eval->alike};
            g_ptr_array_add(sets, g_memdup2(&set, sizeof set));
        }
    pw_list_result_free(result);
}

/* 2028 for "2.28", as in PwTagFit. */
static unsigned system_number(const char *glibc)
{
    char *end;
    guint64 major = g_ascii_strtoull(glibc, &end, 10);
    return (unsigned)(major * 1000 + g_ascii_strtoull(end + (*end == '.'), NULL, 10));
}

GPtrArray *pw_install_sets_find(const PwIndexConfig *config, const PwIndex *index,
                                const GPtrArray *lists, const char *glibc)
{
    PwResolveContext context = {PW_RESOLVE_AS_PIP, config, .published = index};
    g_autoptr(PwChooser) chooser = pw_chooser_new(&context, NULL);
    PwInstaller installer = {.takes_best_wheel = true, .system = glibc ? system_number(glibc) : 0};
    GPtrArray *sets = g_ptr_array_new_with_free_func(free_set);
    PW_FOREACH(const PwPinList, list, lists)
        for (unsigned i = 0; i < MAX(list->selections->len, 1); i++) {
            PwPinList part = *list;
            part.pins = list->selections->len ? g_ptr_array_index(list->selections, i) : list->pins;
            PW_FOREACH_TARGET_GROUP(chooser->eval, pw_targets_all(config->targets), PW_LATEST_PATCH)
                add_sets(sets, chooser, &part, glibc ? &installer : NULL);
        }
    return sets;
}
