#include "model/data_table.h"

#include "base/embedded.h"

GArray *pw_data_table_read(const char *path)
{
    GArray *rows = g_array_new(false, false, sizeof(PwDataRow));
    g_auto(GStrv) lines = g_strsplit(pw_embedded_text(path), "\n", -1);
    for (char **line = lines; *line; line++) {
        if (**line == '#' || !**line)
            continue;
        g_auto(GStrv) words = g_strsplit_set(*line, ":,", -1);
        for (char **word = words + 1; *word; word++) {
            PwDataRow row = {g_strdup(words[0]), g_strdup(g_strstrip(*word))};
            g_array_append_val(rows, row);
        }
    }
    return rows;
}
