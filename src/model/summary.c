#include "model/summary.h"

#include "model/naming.h"

PwTotals pw_summary_totals(const PwIndex *index)
{
    PwTotals totals = {.projects = g_hash_table_size(index->projects)};
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (PwEntryArray *files; g_hash_table_iter_next(&iter, NULL, (void **)&files);) {
        totals.files += files->len;
        PW_FOREACH(PwEntry, entry, files)
            totals.bytes += entry->file->size;
        for (unsigned i = 0; i < files->len; i = pw_entry_array_release_end(files, i))
            totals.releases++;
    }
    return totals;
}

const char *pw_summary_library_version(const PwIndex *index, const char *library)
{
    const PwVersion *newest = NULL;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (void *project, *value; g_hash_table_iter_next(&iter, &project, &value);) {
        if (!g_str_has_prefix(project, library))
            continue;
        g_autofree char *name = pw_naming_library(project);
        const PwEntryArray *files = value;
        for (unsigned i = 0; g_str_equal(name, library) && i < files->len; i++) {
            PwEntry *entry = files->pdata[i];
            if (!pw_entry_yanked(entry) &&
                (!newest || pw_version_compare(entry->name->version, newest) > 0))
                newest = entry->name->version;
        }
    }
    return newest ? pw_version_text(newest) : NULL;
}

static gint64 newest_size(const PwEntryArray *files, const PwTargets *targets, unsigned target)
{
    for (unsigned i = files->len; i-- > 0;) {
        PwEntry *entry = files->pdata[i];
        if (pw_filename_is_wheel(entry->name) && !pw_entry_yanked(entry) &&
            pw_tags_run_on(entry->name->tags, pw_targets_platform(targets, target),
                           pw_targets_python(targets, target)))
            return entry->file->size;
    }
    return 0;
}

gint64 pw_summary_download_size(const PwIndex *index, const PwTargets *targets, unsigned platform)
{
    gint64 most = 0;
    for (unsigned python = 0; python < targets->pythons->len; python++) {
        gint64 size = 0;
        GHashTableIter iter;
        g_hash_table_iter_init(&iter, index->projects);
        for (void *files; g_hash_table_iter_next(&iter, NULL, &files);)
            size += newest_size(files, targets, platform * targets->pythons->len + python);
        most = MAX(most, size);
    }
    return most;
}
