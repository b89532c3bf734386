#include "db/indexes.h"

#include "base/clock.h"
#include "db/internal.h"
#include "db/metadata_rows.h"

PwIndexRecord *pw_index_record_new(const char *name)
{
    PwIndexRecord *record = g_new0(PwIndexRecord, 1);
    record->index = pw_index_new(name);
    return record;
}

void pw_index_record_free(PwIndexRecord *record)
{
    pw_index_free(record->index);
    g_free(record);
}

/* Takes `rows`. */
static void apply_rows(PwDb *db, PwRows rows, PwIndex *index,
                       void (*apply)(PwIndex *index, PwEntry *entry))
{
    while (pw_rows_next(&rows)) {
        g_autoptr(PwEntry) entry = pw_db_read_entry(db, &rows);
        if (entry)
            apply(index, entry);
    }
    pw_rows_clear(&rows);
}

static void load_current(PwDb *db, PwIndex *index)
{
    const char *sql = PW_SELECT_ENTRIES "WHERE e.index_id = " PW_INDEX_ID " AND e.removed IS NULL";
    apply_rows(db, pw_sql_query(db->sql, sql, "t", index->name), index, pw_index_put);
}

GPtrArray *pw_db_load_indexes(PwDb *db)
{
    GPtrArray *records = g_ptr_array_new_with_free_func((GDestroyNotify)pw_index_record_free);
    g_auto(PwRows) rows = pw_sql_query(db->sql,
                                       "SELECT name, snapshot, hold, rendered, filled, retired"
                                       " FROM indexes ORDER BY name",
                                       "");
    pw_db_begin_parsing(db);
    while (pw_rows_next(&rows)) {
        PwIndexRecord *record = pw_index_record_new(pw_rows_text(&rows, 0));
        record->index->snapshot = (unsigned)pw_rows_number(&rows, 1);
        record->index->hold = pw_rows_copy(&rows, 2);
        record->rendered = (unsigned)pw_rows_number(&rows, 3);
        record->filled = pw_rows_number(&rows, 4);
        record->retired = pw_rows_number(&rows, 5);
        record->stored = true;
        load_current(db, record->index);
        g_ptr_array_add(records, record);
    }
    pw_db_end_parsing(db);
    return records;
}

PwIndex *pw_db_load_snapshot(PwDb *db, const char *name, unsigned snapshot)
{
    const char *sql = PW_SELECT_ENTRIES "WHERE e.index_id = " PW_INDEX_ID
                                        " AND e.added <= ?2 AND coalesce(e.removed > ?2, 1)";
    PwIndex *index = pw_index_new(name);
    index->snapshot = snapshot;
    apply_rows(db, pw_sql_query(db->sql, sql, "ti", name, (int)snapshot), index, pw_index_put);
    return index;
}

PwIndex *pw_db_step_back(PwDb *db, const PwIndex *index)
{
    const char *came = PW_SELECT_ENTRIES "WHERE e.index_id = " PW_INDEX_ID " AND e.added = ?2";
    const char *went = PW_SELECT_ENTRIES "WHERE e.index_id = " PW_INDEX_ID " AND e.removed = ?2";
    int number = (int)index->snapshot;
    unsigned previous = (unsigned)pw_sql_number(
        db->sql,
        "SELECT max(number) FROM snapshots WHERE index_id = " PW_INDEX_ID " AND number < ?2", "ti",
        index->name, number);
    if (!previous)
        return pw_index_new(index->name);
    PwIndex *earlier = pw_index_copy(index);
    earlier->snapshot = previous;
    apply_rows(db, pw_sql_query(db->sql, came, "ti", index->name, number), earlier, pw_index_drop);
    apply_rows(db, pw_sql_query(db->sql, went, "ti", index->name, number), earlier, pw_index_put);
    return earlier;
}

unsigned pw_db_first_snapshot(PwDb *db, const char *index)
{
    return (unsigned)pw_sql_number(
        db->sql, "SELECT min(number) FROM snapshots WHERE index_id = " PW_INDEX_ID, "t", index);
}

unsigned pw_db_first_snapshot_with(PwDb *db, const char *index, const char *project,
                                   const char *version)
{
    return (unsigned)pw_sql_number(db->sql,
                                   "SELECT min(added_in) FROM file_history"
                                   " WHERE index_name = ?1 AND project = ?2 AND version = ?3",
                                   "ttt", index, project, version);
}

bool pw_db_has_snapshot(PwDb *db, const char *index, unsigned snapshot)
{
    return pw_sql_number(db->sql,
                         "SELECT 1 FROM snapshots WHERE index_id = " PW_INDEX_ID " AND number = ?2",
                         "ti", index, (int)snapshot);
}

PwIndex *pw_db_load_blocked(PwDb *db, const char *name)
{
    const char *sql = PW_SELECT_ENTRIES "WHERE e.index_id = " PW_INDEX_ID " AND e.blocked";
    PwIndex *index = pw_index_new(name);
    apply_rows(db, pw_sql_query(db->sql, sql, "t", name), index, pw_index_put);
    return index;
}

void pw_db_mark_blocked(PwDb *db, const PwIndex *index, PwEntry *entry)
{
    pw_sql_run(db->sql,
               "UPDATE entries SET blocked = 1 WHERE index_id = " PW_INDEX_ID " AND +removed = ?2"
               " AND file_id = (SELECT id FROM files WHERE filename = ?3 AND sha256 = ?4)",
               "titt", index->name, (int)index->snapshot, entry->name->text, entry->file->sha256);
}

PwIndex *pw_db_load_old_yanks(PwDb *db, const char *name)
{
    const char *sql = PW_SELECT_ENTRIES
        "WHERE e.index_id = " PW_INDEX_ID " AND (e.removed, f.project, f.version) IN"
        " (SELECT y.removed, yf.project, yf.version FROM entries y"
        "  JOIN files yf ON yf.id = y.file_id"
        "  WHERE y.index_id = " PW_INDEX_ID " AND y.yanked_here IS NOT NULL AND +y.removed > 0)"
        " AND NOT EXISTS (SELECT 1 FROM files same CROSS JOIN entries later"
        "  ON later.file_id = same.id WHERE same.filename = f.filename"
        "  AND later.index_id = e.index_id AND later.added > e.added)";
    PwIndex *index = pw_index_new(name);
    apply_rows(db, pw_sql_query(db->sql, sql, "t", name), index, pw_index_put);
    return index;
}

/* A yank starts a new stay, which is no arrival. */
GHashTable *pw_db_load_arrivals(PwDb *db, const char *index)
{
    GHashTable *arrivals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(PwRows) rows = pw_sql_query(
        db->sql,
        "SELECT f.sha256, max(0 + strftime('%s', s.created_at)) FROM entries present"
        " CROSS JOIN entries e USING (file_id, index_id) CROSS JOIN files f ON f.id = e.file_id"
        " CROSS JOIN snapshots s ON s.index_id = e.index_id AND s.number = e.added"
        " WHERE present.index_id = " PW_INDEX_ID " AND present.removed IS NULL"
        " AND NOT EXISTS (SELECT 1 FROM entries earlier WHERE earlier.file_id = e.file_id"
        "  AND earlier.index_id = e.index_id AND +earlier.removed = e.added) GROUP BY f.sha256",
        "t", index);
    while (pw_rows_next(&rows)) {
        gint64 time = pw_rows_number(&rows, 1);
        g_hash_table_insert(arrivals, pw_rows_copy(&rows, 0), g_memdup2(&time, sizeof time));
    }
    return arrivals;
}

char *pw_db_former_sha256(PwDb *db, const char *index, const char *filename)
{
    g_auto(PwRows) rows = pw_sql_query(
        db->sql,
        "SELECT f.sha256 FROM files f CROSS JOIN entries e ON e.file_id = f.id"
        " WHERE e.index_id = " PW_INDEX_ID " AND f.filename = ?2 ORDER BY e.added DESC",
        "tt", index, filename);
    return pw_rows_next(&rows) ? pw_rows_copy(&rows, 0) : NULL;
}

static bool same_entry(PwEntry *a, PwEntry *b)
{
    return a && b && g_str_equal(a->file->sha256, b->file->sha256) && a->origin == b->origin &&
           g_strcmp0(a->yanked_upstream, b->yanked_upstream) == 0 &&
           g_strcmp0(a->yanked_here, b->yanked_here) == 0;
}

static unsigned close_entries(PwDb *db, gint64 id, const PwIndex *old, const PwIndex *next,
                              int snapshot)
{
    g_autoptr(PwEntryArray) entries = pw_index_entries(old);
    unsigned count = 0;
    PW_FOREACH(PwEntry, entry, entries) {
        if (same_entry(entry, pw_index_find(next, entry->name)))
            continue;
        pw_sql_run(db->sql,
                   "UPDATE entries SET removed = ?2 WHERE index_id = ?1 AND +removed IS NULL AND"
                   " file_id = (SELECT id FROM files WHERE filename = ?3 AND sha256 = ?4)",
                   "litt", id, snapshot, entry->name->text, entry->file->sha256);
        count++;
    }
    return count;
}

static unsigned open_entries(PwDb *db, gint64 id, const PwIndex *old, PwIndex *next, int snapshot)
{
    g_autoptr(PwEntryArray) entries = pw_index_entries(next);
    unsigned count = 0;
    for (unsigned i = 0; i < entries->len; i++) {
        PwEntry *before = pw_index_find(old, entries->pdata[i]->name);
        if (before == entries->pdata[i])
            continue;
        gint64 file_id = 0;
        g_autoptr(PwEntry) entry = pw_db_write_file(db, entries->pdata[i], &file_id);
        pw_index_put(next, entry);
        if (same_entry(entry, before) &&
            g_strcmp0(entry->project_status, before->project_status) != 0)
            pw_sql_run(db->sql,
                       "UPDATE entries SET project_status = ?3"
                       " WHERE index_id = ?1 AND file_id = ?2 AND +removed IS NULL",
                       "llt", id, file_id, entry->project_status);
        if (same_entry(entry, before))
            continue;
        pw_sql_run(db->sql,
                   "INSERT INTO entries (index_id, file_id, added, origin, yanked_upstream,"
                   " yanked_here, project_status) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                   "llitttt", id, file_id, snapshot, pw_origin_text(entry->origin),
                   entry->yanked_upstream, entry->yanked_here, entry->project_status);
        count++;
    }
    return count;
}

void pw_db_store_index(PwDb *db, gint64 run, const PwIndexRecord *record, PwIndex *next)
{
    const PwIndex *old = record->index;
    pw_sql_run(db->sql, "INSERT OR IGNORE INTO indexes (name) VALUES (?1)", "t", next->name);
    gint64 id = pw_sql_number(db->sql, "SELECT " PW_INDEX_ID, "t", next->name);
    int snapshot = (int)MAX(old->snapshot + 1, next->snapshot);
    unsigned changes = 0;
    if (!pw_index_is_unchanged(next, old)) {
        changes += close_entries(db, id, old, next, snapshot);
        changes += open_entries(db, id, old, next, snapshot);
    }
    if (changes || next->snapshot > old->snapshot) {
        g_autofree char *now = pw_clock_now();
        pw_sql_run(db->sql, "INSERT INTO snapshots VALUES (?1, ?2, ?3, ?4)", "lilt", id, snapshot,
                   run, now);
        next->snapshot = (unsigned)snapshot;
    }
    pw_sql_run(
        db->sql,
        "UPDATE indexes SET snapshot = ?2, hold = ?3, filled = ?4, retired = ?5 WHERE id = ?1",
        "litii", id, (int)next->snapshot, next->hold, record->filled, record->retired);
}

void pw_db_mark_rendered(PwDb *db, const PwIndex *index)
{
    pw_sql_run(db->sql, "UPDATE indexes SET rendered = ?2 WHERE name = ?1 AND rendered != ?2", "ti",
               index->name, (int)index->snapshot);
}
