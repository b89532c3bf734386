#include "mirror/lookup.h"

#include "base/text.h"
#include "db/runs.h"
#include "input/moment.h"
#include "model/naming.h"

#define MOST_VERSIONS 6
#define MOST_NAMES 12

/* Adds a NULL to `known`. */
static void fail_unknown(GError **error, const char *message, const char *name, GPtrArray *known)
{
    g_ptr_array_add(known, NULL);
    g_autofree char *nearest = pw_text_nearest_line(name, (const char *const *)known->pdata);
    pw_fail(error, PW_ERROR_USAGE, "%s%s", message, nearest);
}

/* A shell completes a folder's name with a slash. */
static char *tidy_name(const char *name)
{
    return g_strndup(name, strlen(name) - (g_str_has_suffix(name, "/") ? 1 : 0));
}

static GPtrArray *configured_names(const PwConfig *config)
{
    GPtrArray *names = g_ptr_array_new();
    PW_FOREACH(const PwIndexConfig, index, config->indexes)
        g_ptr_array_add(names, index->name);
    return names;
}

const PwIndexConfig *pw_lookup_configured(const PwConfig *config, const char *name, GError **error)
{
    g_autofree char *tidy = tidy_name(name);
    const PwIndexConfig *index = pw_config_index(config, tidy);
    if (!index) {
        g_autofree char *message = g_strdup_printf(
            "%s has no section [index %s]; a new index needs that line", config->path, tidy);
        g_autoptr(GPtrArray) names = configured_names(config);
        fail_unknown(error, message, tidy, names);
    }
    return index;
}

GPtrArray *pw_lookup_pattern(const PwConfig *config, const char *pattern, GError **error)
{
    g_autoptr(GPtrArray) indexes = g_ptr_array_new();
    if (!strchr(pattern, '*')) {
        const PwIndexConfig *index = pw_lookup_configured(config, pattern, error);
        g_ptr_array_add(indexes, (void *)index);
        return index ? g_steal_pointer(&indexes) : NULL;
    }
    g_autofree char *tidy = tidy_name(pattern);
    PW_FOREACH(PwIndexConfig, index, config->indexes)
        if (g_pattern_match_simple(tidy, index->name))
            g_ptr_array_add(indexes, index);
    if (indexes->len)
        return g_steal_pointer(&indexes);
    g_autoptr(GPtrArray) names = configured_names(config);
    g_autofree char *known = pw_text_list(names, MOST_NAMES);
    pw_fail(error, PW_ERROR_USAGE, "no index in %s matches '%s'%s%s", config->path, tidy,
            names->len ? "\nit has " : "", known);
    return NULL;
}

GPtrArray *pw_lookup_all_configured(const PwConfig *config, char **names, GError **error)
{
    g_autoptr(GPtrArray) indexes = g_ptr_array_new();
    if (!*names)
        g_ptr_array_extend(indexes, config->indexes, NULL, NULL);
    for (; *names; names++) {
        g_autoptr(GPtrArray) matches = pw_lookup_pattern(config, *names, error);
        if (!matches)
            return NULL;
        PW_FOREACH(PwIndexConfig, index, matches)
            if (!g_ptr_array_find(indexes, index, NULL))
                g_ptr_array_add(indexes, index);
    }
    return g_steal_pointer(&indexes);
}

PwIndexRecord *pw_lookup_record(PwMirror *mirror, const char *name, GError **error)
{
    g_autofree char *tidy = tidy_name(name);
    g_autoptr(GPtrArray) names = configured_names(mirror->config);
    PW_FOREACH(PwIndexRecord, record, mirror->records)
        g_ptr_array_add(names, record->index->name);
    if (g_ptr_array_find_with_equal_func(names, tidy, g_str_equal, NULL))
        return pw_mirror_record(mirror, tidy);
    g_autofree char *message = g_strdup_printf("there is no index %s", tidy);
    fail_unknown(error, message, tidy, names);
    return NULL;
}

static PwIndex *load_snapshot(PwDb *db, const char *index, unsigned number, GError **error)
{
    g_autoptr(PwIndex) past = pw_db_load_snapshot(db, index, number);
    return pw_db_check(db, error) ? g_steal_pointer(&past) : NULL;
}

static PwIndex *find_by_date(PwMirror *mirror, const char *index, const char *date, GError **error)
{
    g_autofree char *time = pw_moment_parse(date, PW_END_OF_DAY, NULL);
    unsigned number = time ? pw_db_snapshot_at(mirror->db, index, time) : 0;
    if (number)
        return load_snapshot(mirror->db, index, number, error);
    pw_fail(error, PW_ERROR_USAGE, "%s has no snapshot %s%s\n%s`pinwheel log %s` lists them", index,
            time ? "as early as " : "", time ?: date,
            time ? "" : "give a number, a date such as 2026-01-31, or an age such as 7d\n", index);
    return NULL;
}

PwIndex *pw_lookup_snapshot(PwMirror *mirror, const PwIndexRecord *record, const char *number,
                            GError **error)
{
    const PwIndex *index = record->index;
    const char *text = number + (*number == '@');
    if (text[strspn(text, G_CSET_DIGITS)])
        return find_by_date(mirror, index->name, text, error);
    guint64 value = 0;
    g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &value, NULL);
    if (pw_db_has_snapshot(mirror->db, index->name, (unsigned)value))
        return load_snapshot(mirror->db, index->name, (unsigned)value, error);
    unsigned first = pw_db_first_snapshot(mirror->db, index->name);
    if (!first)
        pw_fail(error, PW_ERROR_USAGE, "%s has no snapshot yet", index->name);
    else
        pw_fail(error, PW_ERROR_USAGE,
                "%s has no snapshot %s\nnearest: %u\n`pinwheel log %s` lists them", index->name,
                number, value && value < first ? first : index->snapshot, index->name);
    return NULL;
}

PwIndex *pw_lookup_reference(PwMirror *mirror, const char *reference, GError **error)
{
    const char *at = strrchr(reference, '@');
    if (at == reference) {
        pw_fail(error, PW_ERROR_USAGE, "'%s' lacks its index: give INDEX@SNAPSHOT", reference);
        return NULL;
    }
    g_autofree char *name =
        at ? g_strndup(reference, (gsize)(at - reference)) : g_strdup(reference);
    const PwIndexRecord *record = pw_lookup_record(mirror, name, error);
    if (!record)
        return NULL;
    return at ? pw_lookup_snapshot(mirror, record, at + 1, error) : pw_index_copy(record->index);
}

static PwEntryArray *find_under_any_name(const PwMirror *mirror, const PwIndex *index,
                                         const PwRequirement *requirement)
{
    const PwIndexConfig *config = pw_config_index(mirror->config, index->name);
    g_autoptr(PwEntryArray) entries = pw_index_matching(index, requirement);
    g_autofree char *other = pw_naming_other_name(
        mirror->config->renames, config ? config->cuda.major : 0, requirement->project);
    if (entries->len || !other)
        return g_steal_pointer(&entries);
    PwRequirement renamed = *requirement;
    renamed.project = other;
    return pw_index_matching(index, &renamed);
}

static void fail_no_match(const PwIndex *index, const PwRequirement *requirement, GError **error)
{
    const PwEntryArray *files = pw_index_project(index, requirement->project);
    if (!files) {
        g_autofree char *message =
            g_strdup_printf("%s has no project %s", index->name, requirement->project);
        g_autoptr(GPtrArray) projects = pw_text_sorted_keys(index->projects);
        fail_unknown(error, message, requirement->project, projects);
        return;
    }
    g_autoptr(GPtrArray) versions = g_ptr_array_new();
    const PwVersion *anchor = pw_specifier_anchor(requirement->specifier);
    for (unsigned i = 0; i < files->len; i = pw_entry_array_release_end(files, i)) {
        const PwVersion *version = files->pdata[i]->name->version;
        if (versions->len >= MOST_VERSIONS / 2 && anchor && pw_version_compare(version, anchor) < 0)
            g_ptr_array_remove_index(versions, 0);
        g_ptr_array_add(versions, (char *)pw_version_text(version));
    }
    g_autofree char *nearest = pw_text_list(versions, MOST_VERSIONS);
    pw_fail(error, PW_ERROR_USAGE, "%s has nothing that matches %s\nnearest: %s", index->name,
            requirement->text, nearest);
}

PwRequirement *pw_lookup_requirement(const char *text, const char *advice, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(PwRequirement) requirement = pw_requirement_parse(text, &failure);
    if (requirement && !requirement->url && !requirement->marker)
        return g_steal_pointer(&requirement);
    pw_fail(error, PW_ERROR_USAGE, "cannot use '%s': %s\ngive %s",
            requirement ? requirement->text : text,
            failure ? failure->message : "a marker or a URL has no meaning here", advice);
    return NULL;
}

PwEntryArray *pw_lookup_files(const PwMirror *mirror, const PwIndex *index, const char *text,
                              PwRequirement **parsed, GError **error)
{
    g_autoptr(PwRequirement) requirement =
        pw_lookup_requirement(text, "NAME or NAME==VERSION", error);
    if (!requirement)
        return NULL;
    g_autoptr(PwEntryArray) files = find_under_any_name(mirror, index, requirement);
    if (!files->len) {
        fail_no_match(index, requirement, error);
        return NULL;
    }
    if (parsed)
        *parsed = g_steal_pointer(&requirement);
    return g_steal_pointer(&files);
}

/* NULL if the text does not end in a filename. A URL has "%2B" for "+", and a hash after it. */
static PwFilename *parse_filename(const char *text)
{
    g_autofree char *path = g_strndup(text, strcspn(text, "#"));
    g_autofree char *last = g_path_get_basename(g_strstrip(path));
    g_autofree char *plain = g_uri_unescape_string(last, NULL);
    return plain ? pw_filename_parse(plain, NULL) : NULL;
}

static PwEntryArray *find_file(const PwIndex *index, const PwFilename *name, GError **error)
{
    PwEntry *found = pw_index_find(index, name);
    if (found) {
        PwEntryArray *files = pw_entry_array_new();
        pw_entry_array_add(files, found);
        return files;
    }
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    PW_FOREACH(PwEntry, entry, pw_index_project(index, name->project))
        g_ptr_array_add(known, entry->name->text);
    g_autofree char *message = g_strdup_printf("%s has no file %s", index->name, name->text);
    fail_unknown(error, message, name->text, known);
    return NULL;
}

PwEntryArray *pw_lookup_named_files(const PwMirror *mirror, const PwIndex *index, char **names,
                                    GError **error)
{
    g_autoptr(PwIndex) named = pw_index_new(index->name);
    for (; *names; names++) {
        g_autoptr(PwFilename) filename = parse_filename(*names);
        g_autoptr(PwEntryArray) files = filename
                                            ? find_file(index, filename, error)
                                            : pw_lookup_files(mirror, index, *names, NULL, error);
        if (!files)
            return NULL;
        PW_FOREACH(PwEntry, entry, files)
            pw_index_put(named, entry);
    }
    return pw_index_entries(named);
}
