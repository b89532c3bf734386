#include "mirror/unknown.h"

#include "base/text.h"
#include "db/indexes.h"
#include "db/unlisted.h"
#include "site/readback.h"

#define MOST_NAMED 5

PwFileArray *pw_unknown_files(const PwPool *pool, PwDb *db, GError **error)
{
    g_autoptr(PwFileArray) files = pw_pool_list(pool, error);
    if (!files)
        return NULL;
    PwFileArray *unknown = pw_file_array_new();
    PW_FOREACH(PwFile, file, files)
        if (pw_db_find_unlisted(db, file->name->text, file->sha256) == PW_UNLISTED_UNKNOWN)
            pw_file_array_append(unknown, pw_file_copy(file));
    return unknown;
}

static void report_files(const char *root, const PwFileArray *files, PwProblems *problems)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    PW_FOREACH(PwFile, file, files) {
        g_autofree char *path = pw_file_pool_path(file);
        g_ptr_array_add(paths, g_build_filename(root, path, NULL));
    }
    g_autofree char *list = pw_text_list(paths, MOST_NAMED);
    if (files->len)
        pw_problems_add(problems, PW_PROBLEM_UNKNOWN_FILE, NULL, NULL,
                        "the pool has %u file%s that the database does not know: %s\n"
                        "`pinwheel add INDEX FILE` publishes one, and `pinwheel gc --unknown` "
                        "deletes them all",
                        files->len, pw_text_plural(files->len), list);
}

static bool is_published(const GPtrArray *records, const char *name)
{
    PW_FOREACH(const PwIndexRecord, record, records)
        if (g_str_equal(record->index->name, name))
            return pw_index_record_is_published(record);
    return false;
}

bool pw_unknown_report(const char *root, const PwPool *pool, PwDb *db, const GPtrArray *records,
                       PwProblems *problems, GError **error)
{
    g_autoptr(PwFileArray) files = pw_unknown_files(pool, db, error);
    g_autoptr(GPtrArray) names = files ? pw_readback_find_indexes(root, error) : NULL;
    if (!names)
        return false;
    report_files(root, files, problems);
    PW_FOREACH(const char, name, names)
        if (!is_published(records, name))
            pw_problems_add(problems, PW_PROBLEM_UNKNOWN_FILE, NULL, NULL,
                            "%s/%s has the pages of an index that this mirror does not publish\n"
                            "add [index %s] to the config to adopt it, or delete the folder",
                            root, name, name);
    return pw_db_check(db, error);
}
