/* The order in which an index's pages may appear. */
#include "model/index.h"

#include "base/text.h"

typedef struct Node Node;
struct Node {
    const char *project;
    GPtrArray *dependencies; /* Node: those without an extra first */
    unsigned unconditional;  /* how many of them need no extra */
    unsigned next;           /* the search's position in `dependencies` */
    bool seen, ranked;
    unsigned rank;
};

static void free_node(void *data)
{
    g_ptr_array_unref(((Node *)data)->dependencies);
    g_free(data);
}

static void link_dependencies(Node *node, const PwEntryArray *entries, GHashTable *nodes,
                              bool for_extras)
{
    const PwMetadata *previous = NULL;
    PW_FOREACH(PwEntry, entry, entries) {
        const PwMetadata *metadata = entry->file->metadata;
        for (unsigned j = 0; metadata && metadata != previous && j < metadata->requires->len; j++) {
            const PwRequirement *requirement = metadata->requires->pdata[j];
            Node *needed = g_hash_table_lookup(nodes, requirement->project);
            bool by_extra = requirement->marker && pw_marker_mentions_extra(requirement->marker);
            if (needed && by_extra == for_extras &&
                !g_ptr_array_find(node->dependencies, needed, NULL))
                g_ptr_array_add(node->dependencies, needed);
        }
        previous = metadata;
    }
}

/* Depth first, each node after what it needs. A loop, since chains can be long. */
static GPtrArray *dependencies_first(const GPtrArray *nodes, bool with_extras)
{
    PW_FOREACH(Node, node, nodes) {
        node->seen = false;
        node->next = 0;
    }
    GPtrArray *order = g_ptr_array_new();
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    for (unsigned i = 0; i < nodes->len; i++) {
        if (!((Node *)nodes->pdata[i])->seen)
            g_ptr_array_add(stack, nodes->pdata[i]);
        while (stack->len) {
            Node *node = stack->pdata[stack->len - 1];
            node->seen = true;
            if (node->next == (with_extras ? node->dependencies->len : node->unconditional))
                g_ptr_array_add(order, g_ptr_array_steal_index(stack, stack->len - 1));
            else if (!((Node *)node->dependencies->pdata[node->next++])->seen)
                g_ptr_array_add(stack, node->dependencies->pdata[node->next - 1]);
        }
    }
    return order;
}

static GPtrArray *group_in_ranks(const GPtrArray *order)
{
    GPtrArray *ranks = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    PW_FOREACH(Node, node, order) {
        PW_FOREACH(const Node, needed, node->dependencies)
            if (needed->ranked)
                node->rank = MAX(node->rank, needed->rank + 1);
        node->ranked = true;
        if (node->rank == ranks->len)
            g_ptr_array_add(ranks, g_ptr_array_new());
        g_ptr_array_add(ranks->pdata[node->rank], (char *)node->project);
    }
    return ranks;
}

GPtrArray *pw_index_ranks(const PwIndex *index)
{
    g_autoptr(GPtrArray) projects = pw_text_sorted_keys(index->projects);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(free_node);
    g_autoptr(GHashTable) by_project = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(char, project, projects) {
        Node *node = g_new(Node, 1);
        *node = (Node){.project = project, .dependencies = g_ptr_array_new()};
        g_ptr_array_add(nodes, node);
        g_hash_table_insert(by_project, project, node);
    }
    PW_FOREACH(Node, node, nodes) {
        link_dependencies(node, pw_index_project(index, node->project), by_project, false);
        node->unconditional = node->dependencies->len;
        link_dependencies(node, pw_index_project(index, node->project), by_project, true);
    }
    /* Extras make cycles that no install has. The second pass breaks those at the extra. */
    g_autoptr(GPtrArray) rough = dependencies_first(nodes, true);
    g_autoptr(GPtrArray) order = dependencies_first(rough, false);
    return group_in_ranks(order);
}
