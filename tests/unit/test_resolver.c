/* Runs each case in tests/resolver/. A case has these sections, of which any may be left out:
 *
 *   --- config       keys of [index nightly/cu130], and any sections after it
 *   --- upstream     a file a line: NAME-VERSION[-TAGS or .tar.gz] | requirement | mark | ...
 *   --- published    the same, for what the index has already
 *   --- pins, --- more, --- constraints, --- blocked       pin lists; the second is another file
 *   --- strict       empty; as with --strict
 *   --- plan         the files, the renames and the messages that are expected
 *
 * The marks are "python SPECIFIER", "yanked", "unreadable", "unavailable", "local" and "dynamic".
 */
#include "base/digest.h"
#include "base/fs.h"
#include "input/config.h"
#include "input/pins.h"
#include "resolve/plan.h"

#include <stdio.h>

typedef struct {
    char *directory;
    GHashTable *sections; /* name to GString */
    PwIndex *upstream;    /* with what a page does not show: metadata and errors */
} Case;

static void free_text(void *text)
{
    g_string_free(text, true);
}

static GHashTable *read_sections(const char *path)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GHashTable *sections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_text);
    GString *section = NULL;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "--- ")) {
            section = g_string_new(NULL);
            g_hash_table_insert(sections, g_strdup(*line + strlen("--- ")), section);
        } else if (section && **line) {
            g_string_append_printf(section, "%s\n", *line);
        }
    }
    return sections;
}

static const char *section_text(const Case *test, const char *name)
{
    const GString *text = g_hash_table_lookup(test->sections, name);
    return text ? text->str : "";
}

static void apply_part(PwFile *file, const char *part, GString *headers)
{
    const char *extra = strstr(part, "extra == '");
    if (g_str_has_prefix(part, "python "))
        g_string_append_printf(headers, "Requires-Python: %s\n", part + strlen("python "));
    else if (g_str_equal(part, "yanked"))
        file->yanked_upstream = g_strdup("");
    else if (g_str_equal(part, "unreadable"))
        pw_fail(&file->error, PW_ERROR_INVALID, "%s has unreadable metadata", file->name->text);
    else if (g_str_equal(part, "unavailable"))
        pw_fail(&file->error, PW_ERROR_FAILED, "%s: HTTP 503", file->name->text);
    else if (g_str_equal(part, "local"))
        file->origin = PW_ORIGIN_LOCAL;
    else if (g_str_equal(part, "dynamic"))
        g_string_append(headers, "Dynamic: Requires-Dist\n");
    else
        g_string_append_printf(headers, "Requires-Dist: %s\n", part);
    if (extra) {
        extra += strlen("extra == '");
        g_string_append_printf(headers, "Provides-Extra: %.*s\n", (int)strcspn(extra, "'"), extra);
    }
}

static PwFile *read_file_line(const char *line)
{
    g_auto(GStrv) parts = g_strsplit(line, " | ", -1);
    bool has_tags = strchr(parts[0], '-') != strrchr(parts[0], '-');
    const char *ending = has_tags ? ".whl" : "-py3-none-any.whl";
    g_autofree char *filename =
        g_strconcat(parts[0], g_str_has_suffix(parts[0], ".tar.gz") ? "" : ending, NULL);
    PwFile *file = pw_file_new(filename, NULL);
    g_assert_nonnull(file);
    file->sha256 = pw_sha256(filename, strlen(filename));
    g_autoptr(GString) headers = g_string_new(NULL);
    g_string_printf(headers, "Metadata-Version: 2.2\nName: %s\nVersion: %s\n", file->name->project,
                    pw_version_text(file->name->version));
    for (char **part = parts + 1; *part; part++)
        apply_part(file, *part, headers);
    file->metadata = pw_metadata_parse(headers->str, headers->len, NULL);
    g_assert_nonnull(file->metadata);
    return file;
}

static PwIndex *read_files(const Case *test, const char *section)
{
    PwIndex *index = pw_index_new("nightly/cu130");
    g_auto(GStrv) lines = g_strsplit(section_text(test, section), "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_autoptr(PwFile) file = read_file_line(*line);
        pw_index_put(index, file);
    }
    return index;
}

static PwProject *read_page(const Case *test, const char *name)
{
    PwProject *project = pw_project_new(name, "https://index.example/");
    const GPtrArray *files = pw_index_project(test->upstream, name);
    if (!files)
        pw_fail(&project->error, PW_ERROR_NOT_FOUND, "404");
    for (unsigned i = 0; files && i < files->len; i++) {
        PwFile *listed = pw_file_copy(files->pdata[i]);
        g_clear_pointer(&listed->metadata, pw_metadata_unref);
        g_clear_error(&listed->error);
        listed->offers_metadata = true;
        g_ptr_array_add(project->files, listed);
    }
    return project;
}

static void meet_wants(const Case *test, PwCatalogue *catalogue)
{
    for (unsigned i = 0; i < catalogue->wanted_pages->len; i++)
        pw_catalogue_add(catalogue, read_page(test, catalogue->wanted_pages->pdata[i]));
    for (unsigned i = 0; i < catalogue->wanted_metadata->len; i++) {
        PwFile *file = catalogue->wanted_metadata->pdata[i];
        const PwFile *whole = pw_index_find(test->upstream, file->name);
        if (whole->error)
            file->error = g_error_copy(whole->error);
        else
            pw_file_set_metadata(file, whole->metadata);
    }
    pw_catalogue_clear_wants(catalogue);
}

static char *save(const Case *test, const char *name, const char *text)
{
    char *path = g_build_filename(test->directory, name, NULL);
    g_assert_true(pw_fs_write(path, text, strlen(text), NULL));
    return path;
}

static PwPinList *read_list(const Case *test, const char *section)
{
    g_autofree char *path = save(test, section, section_text(test, section));
    PwPinList *list = pw_pins_read_block_list(path, test->directory);
    g_assert_cmpuint(list->problems->len, ==, 0);
    return list;
}

static PwConfig *read_config(const Case *test)
{
    g_autofree char *text = g_strconcat("[mirror]\nplatforms = linux_x86_64\npythons = 3.11 3.12\n"
                                        "[index nightly/cu130]\n",
                                        section_text(test, "config"), NULL);
    g_autofree char *path = save(test, "pinwheel.conf", text);
    g_autoptr(GError) error = NULL;
    PwConfig *config = pw_config_read(path, &error);
    g_assert_no_error(error);
    return config;
}

static char *describe(const PwPlan *plan)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GPtrArray) files = pw_index_files(plan->files);
    for (unsigned i = 0; i < files->len; i++)
        g_string_append_printf(text, "%s\n", ((PwFile *)files->pdata[i])->name->text);
    g_string_replace(text, "-py3-none-any.whl", "", 0);
    g_string_replace(text, ".whl", "", 0);
    for (unsigned i = 0; i < plan->renames->len; i++) {
        const PwRename *rename = plan->renames->pdata[i];
        g_string_append_printf(text, "rename: %s → %s %s: %s\n", rename->requested,
                               rename->resolved, rename->version, rename->reason);
    }
    for (unsigned i = 0; i < plan->problems->len; i++) {
        const PwProblem *problem = plan->problems->pdata[i];
        g_autoptr(GString) message = g_string_new(problem->message);
        g_string_replace(message, "\n", "\n  ", 0);
        g_string_append_printf(text, "%s: %s\n", pw_severity_text(problem->severity), message->str);
    }
    return g_string_free(text, false);
}

static char *resolve(const Case *test)
{
    g_autoptr(PwConfig) config = read_config(test);
    g_autoptr(PwIndex) published = read_files(test, "published");
    g_autoptr(PwCatalogue) catalogue = pw_catalogue_new();
    g_autoptr(PwPinList) blocked = read_list(test, "blocked");
    g_free(save(test, "constraints", section_text(test, "constraints")));
    g_autoptr(GPtrArray) lists = pw_pin_lists_new();
    g_ptr_array_add(lists, read_list(test, "pins"));
    g_ptr_array_add(lists, read_list(test, "more"));
    bool strict = g_hash_table_contains(test->sections, "strict");
    PwScope scope = {.config = config->indexes->pdata[0],
                     .published = published,
                     .catalogue = catalogue,
                     .renames = config->renames,
                     .blocked = blocked,
                     .gaps_fail = strict,
                     .mixed_cuda_fails = strict};
    g_autoptr(PwPlan) plan = NULL;
    while (!(plan = pw_plan_make(&scope, lists)))
        meet_wants(test, catalogue);
    return describe(plan);
}

static void run_case(const void *path)
{
    g_autofree char *directory = g_dir_make_tmp("resolver-XXXXXX", NULL);
    g_autoptr(GHashTable) sections = read_sections(path);
    Case test = {directory, sections, NULL};
    g_autoptr(PwIndex) upstream = read_files(&test, "upstream");
    test.upstream = upstream;
    g_autofree char *plan = resolve(&test);
    if (!g_str_equal(plan, section_text(&test, "plan"))) {
        fprintf(stderr, "%s gives another plan:\n%s\n", (const char *)path, plan);
        g_test_fail();
    }
    pw_fs_remove_tree(directory, NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    const char *source = g_getenv("srcdir");
    g_autofree char *directory = g_build_filename(source ? source : ".", "tests/resolver", NULL);
    g_autoptr(GPtrArray) names = pw_fs_list(directory, NULL);
    if (!names || !names->len)
        g_error("no cases in %s", directory);
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *name = g_strconcat("/resolver/", names->pdata[i], NULL);
        g_test_add_data_func_full(name, g_build_filename(directory, names->pdata[i], NULL),
                                  run_case, g_free);
    }
    return g_test_run();
}
