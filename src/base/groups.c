#include "base/groups.h"

GHashTable *pw_groups_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

void pw_groups_add(GHashTable *groups, const char *key, const void *item)
{
    GPtrArray *group = g_hash_table_lookup(groups, key);
    if (!group) {
        group = g_ptr_array_new();
        g_hash_table_insert(groups, g_strdup(key), group);
    }
    g_ptr_array_add(group, (void *)item);
}
