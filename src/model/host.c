#include "model/host.h"

#include "base/array.h"
#include "base/embedded.h"
#include "model/data_table.h"

#include <fnmatch.h>
#include <pthread.h>

static GArray *libraries; /* PwDataRow */
static GHashTable *symbols;
static GPtrArray *symbol_prefixes;

static void read_libraries(void)
{
    libraries = pw_data_table_read("src/model/host-libraries.txt");
}

static const GArray *library_rows(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_libraries);
    return libraries;
}

PwHostKind pw_host_kind(const char *soname)
{
    static const char *const keys[] = {
        [PW_HOST_BASE] = "base", [PW_HOST_MANYLINUX] = "manylinux", [PW_HOST_SYSTEM] = "system"};
    PW_FOREACH_VALUE(const PwDataRow, row, library_rows())
        for (PwHostKind kind = 0; kind < G_N_ELEMENTS(keys); kind++)
            if (g_str_equal(row->key, keys[kind]) && fnmatch(row->word, soname, 0) == 0)
                return kind;
    return PW_HOST_OTHER;
}

static bool is_about(const PwDataRow *row, const char *soname)
{
    return g_str_has_prefix(row->key, "lib") && fnmatch(row->key, soname, 0) == 0;
}

bool pw_host_knows_symbols(const char *soname)
{
    PW_FOREACH_VALUE(const PwDataRow, row, library_rows())
        if (is_about(row, soname))
            return true;
    return false;
}

bool pw_host_may_define(const char *soname, const char *symbol)
{
    PW_FOREACH_VALUE(const PwDataRow, row, library_rows())
        if (is_about(row, soname) && fnmatch(row->word, symbol, 0) == 0)
            return true;
    return false;
}

bool pw_host_is_left_to_program(const char *symbol)
{
    PW_FOREACH_VALUE(const PwDataRow, row, library_rows())
        if (g_str_equal(row->key, "unlisted") && fnmatch(row->word, symbol, 0) == 0)
            return true;
    return false;
}

static void read_symbols(void)
{
    symbols = g_hash_table_new(g_str_hash, g_str_equal);
    symbol_prefixes = g_ptr_array_new();
    g_auto(GStrv) lines = g_strsplit(pw_embedded_text("src/model/base-symbols.txt"), "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *star = strchr(*line, '*');
        if (star)
            g_ptr_array_add(symbol_prefixes, g_strndup(*line, (gsize)(star - *line)));
        else if (**line && **line != '#')
            g_hash_table_add(symbols, g_strdup(*line));
    }
}

bool pw_host_base_defines(const char *symbol)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_symbols);
    PW_FOREACH(const char, prefix, symbol_prefixes)
        if (*prefix == *symbol && g_str_has_prefix(symbol, prefix))
            return true;
    return g_hash_table_contains(symbols, symbol);
}
