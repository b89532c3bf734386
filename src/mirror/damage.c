#include "mirror/damage.h"

PwFileArray *pw_damage_published_files(const GPtrArray *records)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PwFileArray *files = pw_file_array_borrowing();
    PW_FOREACH(const PwIndexRecord, record, records) {
        g_autoptr(PwEntryArray) entries = pw_index_entries(record->index);
        PW_FOREACH(PwEntry, entry, entries)
            if (g_hash_table_add(seen, pw_file_pool_path(entry->file)))
                pw_file_array_append(files, entry->file);
    }
    return files;
}

static void hash_suspects(PwPool *pool, const GPtrArray *records,
                          bool (*is_suspect)(const PwPool *, PwFile *))
{
    g_autoptr(PwFileArray) files = pw_damage_published_files(records);
    g_autoptr(PwFileArray) suspects = pw_file_array_borrowing();
    PW_FOREACH(PwFile, file, files)
        if (is_suspect(pool, file))
            pw_file_array_append(suspects, file);
    if (suspects->len)
        g_ptr_array_unref(pw_pool_verify(pool, suspects));
}

static bool is_known(const PwPool *pool, PwFile *file)
{
    return pw_pool_known_damage(pool, file) != NULL;
}

static bool is_newly_lost(const PwPool *pool, PwFile *file)
{
    return !is_known(pool, file) && !pw_pool_has(pool, file);
}

void pw_damage_scan(PwPool *pool, const GPtrArray *records)
{
    hash_suspects(pool, records, is_newly_lost);
}

void pw_damage_recheck(PwPool *pool, const GPtrArray *records)
{
    if (g_hash_table_size(pw_pool_damage(pool)))
        hash_suspects(pool, records, is_known);
}

void pw_damage_report(PwPool *pool, const PwIndex *index, PwProblems *problems)
{
    if (!g_hash_table_size(pw_pool_damage(pool)))
        return;
    g_autoptr(PwEntryArray) entries = pw_index_entries(index);
    PW_FOREACH(PwEntry, entry, entries) {
        const char *fault = pw_pool_known_damage(pool, entry->file);
        if (fault)
            pw_problems_add(problems, PW_PROBLEM_DAMAGED_FILE, index->name, entry->name->project,
                            "%s\n`pinwheel verify --repair` fetches it again%s", fault,
                            entry->origin == PW_ORIGIN_LOCAL
                                ? " if a destination has it; otherwise give it to `pinwheel add`"
                                : "");
    }
}
