#include "db/facts.h"

#include "base/digest.h"
#include "base/gzip.h"
#include "base/json.h"
#include "db/internal.h"

bool pw_db_has_facts(PwDb *db, const char *sha256)
{
    return pw_sql_number(db->sql, "SELECT 1 FROM wheel_facts WHERE sha256 = ?1", "t", sha256);
}

static gint64 store_symbols(PwDb *db, const GArray *symbols, bool are_imports)
{
    g_autoptr(GString) hashes = g_string_new("[");
    PW_FOREACH_VALUE(const PwSymbol, symbol, symbols) {
        char digits[24];
        g_snprintf(digits, sizeof digits, "%s%" G_GUINT64_FORMAT, hashes->len > 1 ? "," : "",
                   symbol->id);
        g_string_append(hashes, digits);
    }
    g_string_append_c(hashes, ']');
    g_autofree char *digest = pw_sha256(hashes->str, hashes->len);
    gint64 id =
        pw_sql_number(db->sql, "SELECT id FROM symbol_lists WHERE digest = ?1", "t", digest);
    /* A list that was stored for exports may lack names. */
    PW_FOREACH_VALUE(const PwSymbol, symbol, symbols)
        if (symbol->name && (!id || are_imports))
            pw_sql_run(db->sql, "INSERT OR IGNORE INTO symbols (hash, name) VALUES (?1, ?2)", "lt",
                       (gint64)symbol->id, symbol->name);
    if (id)
        return id;
    pw_sql_run(db->sql, "INSERT INTO symbol_lists (digest, hashes) VALUES (?1, ?2)", "tt", digest,
               hashes->str);
    return sqlite3_last_insert_rowid(db->sql->handle);
}

static void store_library(PwDb *db, gint64 wheel, int position, const PwLibrary *library)
{
    g_autoptr(json_t) sonames = json_array();
    PW_FOREACH(const char, soname, library->needed)
        json_array_append_new(sonames, pw_json_text(soname));
    g_autofree char *needed = json_dumps(sonames, JSON_COMPACT);
    g_autofree char *architectures = pw_architectures_text(library->architectures);
    g_autofree char *listed = pw_architectures_text(library->listed_architectures);
    gint64 imports = store_symbols(db, library->imports, true);
    gint64 exports = store_symbols(db, library->exports, false);
    pw_sql_run(
        db->sql,
        "INSERT INTO libraries (wheel_id, position, path, skipped, machine, soname, needed,"
        " imports, exports, glibc, libstdcxx, architectures, listed_architectures)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, nullif(?12, ''), nullif(?13, ''))",
        "litttttlltttt", wheel, position, library->path, library->skipped, library->machine,
        library->soname, needed, imports, exports, library->glibc, library->libstdcxx,
        architectures, listed);
}

void pw_db_store_facts(PwDb *db, const char *sha256, const PwWheelFacts *facts)
{
    g_autoptr(GBytes) members = pw_gzip(facts->members->str, facts->members->len);
    g_autofree char *architectures = pw_architectures_text(facts->architectures);
    pw_sql_run(db->sql,
               "INSERT OR IGNORE INTO wheel_facts (sha256, architectures, cuda, refusal, members)"
               " VALUES (?1, nullif(?2, ''), nullif(?3, 0), ?4, ?5)",
               "ttitb", sha256, architectures, (int)facts->cuda, facts->refusal, members);
    if (!sqlite3_changes(db->sql->handle))
        return;
    gint64 wheel = sqlite3_last_insert_rowid(db->sql->handle);
    int position = 0;
    PW_FOREACH(const PwLibrary, library, facts->libraries)
        store_library(db, wheel, position++, library);
}

/* The gate only looks exports up, so their names stay in the database. */
static void load_exports(PwDb *db, gint64 list, PwLibrary *library)
{
    g_auto(PwRows) rows =
        pw_sql_query(db->sql, "SELECT hashes FROM symbol_lists WHERE id = ?1", "l", list);
    const char *at = pw_rows_next(&rows) ? pw_rows_text(&rows, 0) : "";
    while (*at && g_ascii_isdigit(*++at)) {
        PwSymbol symbol = {0};
        for (; g_ascii_isdigit(*at); at++)
            symbol.id = symbol.id * 10 + (unsigned)(*at - '0');
        g_array_append_val(library->exports, symbol);
    }
}

static void load_imports(PwDb *db, gint64 list, PwLibrary *library)
{
    g_auto(PwRows) rows =
        pw_sql_query(db->sql,
                     "SELECT s.hash, s.name FROM symbol_lists l CROSS JOIN json_each(l.hashes) h"
                     " CROSS JOIN symbols s ON s.hash = h.value WHERE l.id = ?1",
                     "l", list);
    while (pw_rows_next(&rows)) {
        PwSymbol symbol = {(PwSymbolId)pw_rows_number(&rows, 0),
                           g_string_chunk_insert(library->names, pw_rows_text(&rows, 1))};
        g_array_append_val(library->imports, symbol);
    }
}

static void load_libraries(PwDb *db, gint64 wheel, PwWheelFacts *facts)
{
    g_auto(PwRows) rows = pw_sql_query(
        db->sql,
        "SELECT path, skipped, machine, soname, needed, imports, exports, glibc, libstdcxx,"
        " architectures FROM libraries WHERE wheel_id = ?1 ORDER BY position",
        "l", wheel);
    while (pw_rows_next(&rows)) {
        PwLibrary *library = pw_library_new(pw_rows_text(&rows, 0));
        library->skipped = pw_rows_copy(&rows, 1);
        library->machine = pw_rows_copy(&rows, 2);
        library->soname = pw_rows_copy(&rows, 3);
        g_autoptr(json_t) needed = json_loads(pw_rows_text(&rows, 4), 0, NULL);
        for (size_t i = 0; i < json_array_size(needed); i++)
            g_ptr_array_add(library->needed,
                            g_strdup(json_string_value(json_array_get(needed, i)) ?: ""));
        load_imports(db, pw_rows_number(&rows, 5), library);
        load_exports(db, pw_rows_number(&rows, 6), library);
        library->glibc = pw_rows_copy(&rows, 7);
        library->libstdcxx = pw_rows_copy(&rows, 8);
        g_autoptr(GArray) architectures = pw_architectures_parse(pw_rows_text(&rows, 9));
        pw_architectures_add_all(library->architectures, architectures);
        g_ptr_array_add(facts->libraries, library);
    }
}

PwWheelFacts *pw_db_load_facts(PwDb *db, const char *sha256)
{
    g_auto(PwRows) rows = pw_sql_query(
        db->sql,
        "SELECT id, cuda, refusal, members, architectures FROM wheel_facts WHERE sha256 = ?1", "t",
        sha256);
    if (!pw_rows_next(&rows))
        return NULL;
    const void *blob = sqlite3_column_blob(rows.statement, 3);
    g_autoptr(GBytes) packed =
        g_bytes_new_static(blob, (size_t)sqlite3_column_bytes(rows.statement, 3));
    g_autoptr(GBytes) members = pw_gunzip(packed, G_MAXSSIZE);
    if (!members) {
        pw_db_note_damage(db, "the list of a wheel's files cannot be read");
        return NULL;
    }
    PwWheelFacts *facts = pw_wheel_facts_new();
    facts->cuda = (unsigned)pw_rows_number(&rows, 1);
    facts->refusal = pw_rows_copy(&rows, 2);
    g_autoptr(GArray) architectures = pw_architectures_parse(pw_rows_text(&rows, 4));
    pw_architectures_add_all(facts->architectures, architectures);
    g_string_append_len(facts->members, g_bytes_get_data(members, NULL),
                        (gssize)g_bytes_get_size(members));
    load_libraries(db, pw_rows_number(&rows, 0), facts);
    return facts;
}

void pw_db_prune_facts(PwDb *db)
{
    pw_sql_script(db->sql,
                  "DELETE FROM wheel_facts"
                  " WHERE sha256 NOT IN (SELECT sha256 FROM files WHERE deleted_at IS NULL);"
                  "DELETE FROM symbol_lists WHERE id NOT IN (SELECT imports FROM libraries)"
                  " AND id NOT IN (SELECT exports FROM libraries)");
}

static void free_gpu_facts(void *data)
{
    g_autofree PwGpuFacts *facts = data;
    g_array_unref(facts->architectures);
}

GHashTable *pw_db_load_gpu_facts(PwDb *db)
{
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_gpu_facts);
    g_auto(PwRows) rows = pw_sql_query(db->sql,
                                       "SELECT sha256, architectures, cuda FROM wheel_facts"
                                       " WHERE architectures IS NOT NULL OR cuda IS NOT NULL",
                                       "");
    while (pw_rows_next(&rows)) {
        PwGpuFacts facts = {pw_architectures_parse(pw_rows_text(&rows, 1)),
                            (unsigned)pw_rows_number(&rows, 2)};
        g_hash_table_insert(table, pw_rows_copy(&rows, 0), g_memdup2(&facts, sizeof facts));
    }
    return table;
}

static PwFileArray *read_files(PwDb *db, PwRows *rows)
{
    PwFileArray *files = pw_file_array_new();
    while (pw_rows_next(rows)) {
        g_autoptr(PwEntry) entry = pw_db_read_entry(db, rows);
        if (entry)
            pw_file_array_append(files, pw_file_copy(entry->file));
    }
    return files;
}

PwFileArray *pw_db_load_unread_wheels(PwDb *db, const char *index)
{
    g_auto(PwRows) rows = pw_sql_query(
        db->sql,
        PW_SELECT_ENTRIES "WHERE e.index_id = " PW_INDEX_ID " AND e.removed IS NULL"
                          " AND e.origin != 'alias' AND f.filename LIKE '%.whl'"
                          " AND NOT EXISTS (SELECT 1 FROM wheel_facts WHERE sha256 = f.sha256)",
        "t", index);
    return read_files(db, &rows);
}

PwFileArray *pw_db_load_published_files(PwDb *db, const char *project)
{
    g_auto(PwRows) rows = pw_sql_query(
        db->sql, PW_SELECT_ENTRIES "WHERE f.project = ?1 AND e.removed IS NULL GROUP BY f.id", "t",
        project);
    return read_files(db, &rows);
}
