/* A table from text to an array of borrowed items. Read it with g_hash_table_lookup(). */
#pragma once

#include <glib.h>

GHashTable *pw_groups_new(void);
void pw_groups_add(GHashTable *groups, const char *key, const void *item);
