/* Text in aligned columns. */
#pragma once

#include <glib.h>

typedef struct PwTable PwTable;

PwTable *pw_table_new(void);
void pw_table_free(PwTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwTable, pw_table_free)

/* Starts a row with these cells, up to a NULL. */
void pw_table_row(PwTable *table, const char *first, ...) G_GNUC_NULL_TERMINATED;
/* Adds a cell to the last row; NULL shows as "-". */
void pw_table_cell(PwTable *table, const char *text);
/* Likewise, and frees `text`. */
void pw_table_take_cell(PwTable *table, char *text);
void pw_table_write(const PwTable *table, GString *out);
