#include "ops/export.h"

#include "base/json.h"
#include "base/text.h"
#include "db/reasons.h"
#include "mirror/pinned.h"
#include "resolve/lock.h"
#include "resolve/pinned.h"

static bool find_list(const PwExport *export, const char *path, unsigned *position, GError **error)
{
    const char *starts[] = {NULL, export->mirror->config->directory};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        g_autofree char *absolute = g_canonicalize_filename(path, starts[i]);
        for (*position = 0; export->config->pins[*position]; ++*position)
            if (g_str_equal(export->config->pins[*position], absolute))
                return true;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    PW_FOREACH(const PwPinList, list, export->lists)
        g_ptr_array_add(names, list->name);
    g_autofree char *known = pw_text_list(names, G_MAXUINT);
    return pw_fail(error, PW_ERROR_USAGE, "%s is no pin list of %s, which has %s", path,
                   export->config->name, names->len ? known : "none");
}

static PwIndex *files_of_list(const PwExport *export, const PwIndex *index)
{
    PwMirror *mirror = export->mirror;
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    g_ptr_array_add(lists, (void *)export->list);
    g_autoptr(GPtrArray) reasons = pw_reasons_new();
    pw_db_load_reasons(mirror->db, index->name, reasons);
    PwIndexConfig to_install = *export->config; /* without what only builds and lockers need */
    to_install.sdists = to_install.universal = false;
    g_autoptr(PwPlan) plan = pw_pinned_plan(&to_install, index, lists, reasons);
    PW_FOREACH(const PwProblem, problem, export->list->problems)
        if (problem->severity == PW_SEVERITY_ERROR)
            pw_problems_add_copy(mirror->problems, problem, index->name);
    PW_FOREACH(const PwProblem, problem, plan->problems)
        if (problem->severity == PW_SEVERITY_ERROR || problem->code == PW_PROBLEM_GAP)
            pw_problems_add_copy(mirror->problems, problem, index->name);
    PwIndex *files = pw_index_copy(plan->files);
    files->snapshot = index->snapshot;
    return files;
}

PwExport *pw_export_new(PwMirror *mirror, const PwIndex *index, const char *pins, GError **error)
{
    g_autoptr(PwExport) export = g_new0(PwExport, 1);
    export->mirror = mirror;
    export->config = pw_mirror_index_config(mirror, index->name);
    if (pins) {
        unsigned position = 0;
        export->lists = pw_mirror_read_pins(mirror, export->config, NULL);
        if (!find_list(export, pins, &position, error))
            return NULL;
        export->list = g_ptr_array_index(export->lists, position);
    }
    export->files = pins ? files_of_list(export, index) : pw_index_copy(index);
    return g_steal_pointer(&export);
}

void pw_export_free(PwExport *export)
{
    g_clear_pointer(&export->files, pw_index_free);
    g_clear_pointer(&export->lists, g_ptr_array_unref);
    g_free(export);
}

char *pw_export_file_url(const PwExport *export, PwFile *file)
{
    const char *public_url = export->mirror->config->public_url;
    g_autofree char *path = pw_file_pool_path(file);
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    return public_url ? g_strconcat(public_url, "/", escaped, NULL) : g_steal_pointer(&escaped);
}

static GArray *choose_releases(const PwExport *export)
{
    PwMirror *mirror = export->mirror;
    if (export->list)
        return pw_lock_list(export->config, export->files, export->list, mirror->problems);
    g_autoptr(PwPlan) pinned = pw_mirror_pinned(mirror, export->files);
    return pw_lock_index(export->config, export->files, pinned, mirror->problems);
}

static PwEntryArray *files_of_release(const PwExport *export, const PwFilename *name)
{
    PwEntryArray *files = pw_entry_array_borrowing();
    PW_FOREACH(PwEntry, entry, pw_index_project(export->files, name->project))
        if (pw_filename_same_release(entry->name, name))
            pw_entry_array_append(files, entry);
    return files;
}

bool pw_export_requirements(const PwExport *export, GString *out, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) releases = choose_releases(export);
    PW_FOREACH_VALUE(const PwLocked, locked, releases) {
        const PwFilename *name = locked->entry->name;
        g_autofree char *marker = pw_targets_marker(export->config->targets, locked->targets);
        g_string_append_printf(out, "%s==%s%s%s", name->project, pw_version_text(name->version),
                               marker ? " ; " : "", marker ? marker : "");
        g_autoptr(PwEntryArray) files = files_of_release(export, name);
        PW_FOREACH(PwEntry, entry, files)
            g_string_append_printf(out, " \\\n    --hash=sha256:%s", entry->file->sha256);
        g_string_append_c(out, '\n');
    }
    return true;
}

/* A JSON string is a TOML string too. A NULL `value` writes nothing. */
static void write_key(GString *out, const char *key, const char *value)
{
    g_autoptr(json_t) string = pw_json_text(value);
    g_autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    if (value)
        g_string_append_printf(out, "%s = %s\n", key, quoted);
}

static void write_locked_file(const PwExport *export, PwFile *file, GString *out)
{
    g_autofree char *url = pw_export_file_url(export, file);
    g_string_append(out, pw_filename_is_wheel(file->name) ? "\n[[packages.wheels]]\n"
                                                          : "\n[packages.sdist]\n");
    write_key(out, "name", file->name->text);
    write_key(out, "url", url);
    g_string_append_printf(out, "size = %" G_GINT64_FORMAT "\nhashes = { sha256 = \"%s\" }\n",
                           file->size, file->sha256);
}

static void write_package(const PwExport *export, const PwLocked *locked, GString *out)
{
    const PwFilename *name = locked->entry->name;
    g_autofree char *marker = pw_targets_marker(export->config->targets, locked->targets);
    g_string_append(out, "\n[[packages]]\n");
    write_key(out, "name", name->project);
    write_key(out, "version", pw_version_text(name->version));
    write_key(out, "marker", marker);
    g_autoptr(PwEntryArray) files = files_of_release(export, name);
    unsigned sdists = 0; /* the format has room for one */
    PW_FOREACH(PwEntry, entry, files)
        if (pw_filename_is_wheel(entry->name) || sdists++ == 0)
            write_locked_file(export, entry->file, out);
}

bool pw_export_pylock(const PwExport *export, GString *out, GError **error)
{
    const PwConfig *config = export->mirror->config;
    if (!config->public_url)
        return pw_fail(error, PW_ERROR_USAGE,
                       "a pylock holds the URLs of its files, and %s does not say where the mirror "
                       "is served\nset public_url in [mirror]; it may be a file: URL",
                       config->path);
    g_autoptr(GArray) releases = choose_releases(export);
    write_key(out, "lock-version", "1.0");
    write_key(out, "created-by", PACKAGE_NAME);
    if (!releases->len)
        g_string_append(out, "packages = []\n");
    PW_FOREACH_VALUE(const PwLocked, locked, releases)
        write_package(export, locked, out);
    return true;
}
