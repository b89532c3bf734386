#include "resolve/plan_graph.h"

PwPlanNode *pw_plan_node_new(void)
{
    PwPlanNode *node = g_new0(PwPlanNode, 1);
    node->filenames = g_ptr_array_new_with_free_func((GDestroyNotify)pw_filename_unref);
    return node;
}

void pw_plan_node_free(PwPlanNode *node)
{
    g_ptr_array_unref(node->filenames);
    g_clear_pointer(&node->children, g_ptr_array_unref);
    g_free(node);
}

void pw_plan_node_add_child(PwPlanNode *node, const PwPlanNode *child)
{
    if (!node->children)
        node->children = g_ptr_array_new();
    g_ptr_array_add(node->children, (void *)child);
}

static GHashTable *map_parents(const GPtrArray *nodes)
{
    GHashTable *parents =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    PW_FOREACH(PwPlanNode, node, nodes)
        g_hash_table_insert(parents, node, g_ptr_array_new());
    PW_FOREACH(PwPlanNode, node, nodes)
        PW_FOREACH(PwPlanNode, child, node->children)
            g_ptr_array_add(g_hash_table_lookup(parents, child), node);
    return parents;
}

GHashTable *pw_plan_nodes_reaching(const GPtrArray *nodes, GHashTable *filenames)
{
    GHashTable *found = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    PW_FOREACH(PwPlanNode, node, g_hash_table_size(filenames) ? nodes : NULL)
        PW_FOREACH(const PwFilename, name, node->filenames)
            if (g_hash_table_contains(filenames, name->text) && g_hash_table_add(found, node))
                g_ptr_array_add(queue, node);

    g_autoptr(GHashTable) parents = queue->len ? map_parents(nodes) : NULL;
    PW_FOREACH(PwPlanNode, node, queue)
        PW_FOREACH(PwPlanNode, parent, (const GPtrArray *)g_hash_table_lookup(parents, node))
            if (g_hash_table_add(found, parent))
                g_ptr_array_add(queue, parent);
    return found;
}

PwIndex *pw_plan_nodes_entries(const GPtrArray *roots, const PwIndex *index)
{
    PwIndex *reached = pw_index_new(index->name);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_extend(queue, (GPtrArray *)roots, NULL, NULL);
    PW_FOREACH(PwPlanNode, node, queue) {
        if (!g_hash_table_add(seen, node))
            continue;
        PW_FOREACH(const PwFilename, name, node->filenames)
            pw_index_put(reached, pw_index_find(index, name));
        if (node->children)
            g_ptr_array_extend(queue, node->children, NULL, NULL);
    }
    return reached;
}
