#include "cli/table.h"

#include "base/text.h"

#define GUTTER 2

struct PwTable {
    GPtrArray *rows; /* of GPtrArray of text */
    GArray *widths;
};

PwTable *pw_table_new(void)
{
    PwTable *table = g_new(PwTable, 1);
    table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    table->widths = g_array_new(false, true, sizeof(long));
    return table;
}

void pw_table_free(PwTable *table)
{
    g_ptr_array_unref(table->rows);
    g_array_unref(table->widths);
    g_free(table);
}

void pw_table_row(PwTable *table, const char *first, ...)
{
    g_ptr_array_add(table->rows, g_ptr_array_new_with_free_func(g_free));
    va_list args;
    va_start(args, first);
    for (const char *text = first; text; text = va_arg(args, const char *))
        pw_table_cell(table, text);
    va_end(args);
}

void pw_table_cell(PwTable *table, const char *text)
{
    GPtrArray *row = table->rows->pdata[table->rows->len - 1];
    char *cell = g_strdelimit(pw_text_printable(text ? text : "-"), "\n", ' ');
    if (row->len == table->widths->len)
        g_array_set_size(table->widths, row->len + 1);
    long *width = &g_array_index(table->widths, long, row->len);
    *width = MAX(*width, g_utf8_strlen(cell, -1));
    g_ptr_array_add(row, cell);
}

void pw_table_take_cell(PwTable *table, char *text)
{
    pw_table_cell(table, text);
    g_free(text);
}

void pw_table_write(const PwTable *table, GString *out)
{
    PW_FOREACH(const GPtrArray, row, table->rows) {
        long padding = 0;
        for (unsigned j = 0; j < row->len; j++) {
            const char *cell = row->pdata[j];
            if (*cell) {
                g_string_append_printf(out, "%*s%s", (int)padding, "", cell);
                padding = 0;
            }
            padding += g_array_index(table->widths, long, j) - g_utf8_strlen(cell, -1) + GUTTER;
        }
        g_string_append_c(out, '\n');
    }
}
