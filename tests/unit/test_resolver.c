/* Runs each case in tests/resolver/. A case has these sections, of which any may be left out:
 *
 *   --- config       keys of [index nightly/cu130], and any sections after it
 *   --- upstream     a file a line: NAME-VERSION[-TAGS or .tar.gz] | requirement | mark | ...
 *   --- published    the same, for what the index has already
 *   --- pins, --- more, --- constraints, --- blocked       pin lists; the second is another file
 *   --- strict       empty; as with --strict
 *   --- plan         the files, the renames and the messages that are expected
 *   --- most         bounds on the work: "rounds N", "plans N", "metadata N" (files read) and
 * "steps N" (of one search for the pins, once all is known)
 *
 * A line "1..9: TEXT" stands for TEXT nine times, with {n} and {n+1} filled in.
 * The marks are "python SPECIFIER", "yanked", "unreadable", "unavailable", "local" and "dynamic".
 */
#include "base/digest.h"
#include "base/fs.h"
#include "base/groups.h"
#include "gate/gate.h"
#include "input/config.h"
#include "input/pins.h"
#include "resolve/lookahead.h"
#include "resolve/plan.h"
#include "resolve/solver.h"

#include <stdio.h>

typedef struct {
    char *directory;
    GHashTable *sections;  /* name to GString */
    PwLinkArray *upstream; /* with what a page does not show: metadata and errors */
} Case;

static void free_text(void *text)
{
    g_string_free(text, true);
}

static void append_line(GString *section, const char *line)
{
    char *rest = NULL;
    guint64 first = g_ascii_strtoull(line, &rest, 10);
    if (!g_str_has_prefix(rest, "..")) {
        g_string_append_printf(section, "%s\n", line);
        return;
    }
    guint64 last = g_ascii_strtoull(rest + strlen(".."), &rest, 10);
    for (guint64 n = first; n <= last; n++) {
        g_autoptr(GString) text = g_string_new(rest + strlen(": "));
        for (unsigned more = 0; more < 2; more++) {
            g_autofree char *number = g_strdup_printf("%" G_GUINT64_FORMAT, n + more);
            g_string_replace(text, more ? "{n+1}" : "{n}", number, 0);
        }
        g_string_append_printf(section, "%s\n", text->str);
    }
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
            append_line(section, *line);
        }
    }
    return sections;
}

static const char *section_text(const Case *test, const char *name)
{
    const GString *text = g_hash_table_lookup(test->sections, name);
    return text ? text->str : "";
}

static void apply_part(PwLink *link, const char *part, GString *headers)
{
    const char *extra = strstr(part, "extra == '");
    if (g_str_has_prefix(part, "python "))
        g_string_append_printf(headers, "Requires-Python: %s\n", part + strlen("python "));
    else if (g_str_equal(part, "yanked"))
        link->yanked = g_strdup("");
    else if (g_str_equal(part, "unreadable"))
        pw_fail(&link->error, PW_ERROR_INVALID, "%s has unreadable metadata", link->name->text);
    else if (g_str_equal(part, "unavailable"))
        pw_fail(&link->error, PW_ERROR_FAILED, "%s: HTTP 503", link->name->text);
    else if (g_str_equal(part, "local"))
        g_clear_pointer(&link->url, g_free);
    else if (g_str_equal(part, "dynamic"))
        g_string_append(headers, "Dynamic: Requires-Dist\n");
    else
        g_string_append_printf(headers, "Requires-Dist: %s\n", part);
    if (extra) {
        extra += strlen("extra == '");
        g_string_append_printf(headers, "Provides-Extra: %.*s\n", (int)strcspn(extra, "'"), extra);
    }
}

static PwLink *read_file_line(const char *line)
{
    g_auto(GStrv) parts = g_strsplit(line, " | ", -1);
    bool has_tags = strchr(parts[0], '-') != strrchr(parts[0], '-');
    const char *ending = has_tags ? ".whl" : "-py3-none-any.whl";
    g_autofree char *filename =
        g_strconcat(parts[0], g_str_has_suffix(parts[0], ".tar.gz") ? "" : ending, NULL);
    PwLink *link = pw_link_new(filename, NULL);
    g_assert_nonnull(link);
    link->url = g_strconcat("https://index.example/", filename, NULL);
    link->sha256 = pw_sha256(filename, strlen(filename));
    g_autoptr(GString) headers = g_string_new(NULL);
    g_string_printf(headers, "Metadata-Version: 2.2\nName: %s\nVersion: %s\n", link->name->project,
                    pw_version_text(link->name->version));
    for (char **part = parts + 1; *part; part++)
        apply_part(link, *part, headers);
    link->metadata = pw_metadata_parse(headers->str, headers->len, NULL);
    g_assert_nonnull(link->metadata);
    return link;
}

static PwLinkArray *read_links(const Case *test, const char *section)
{
    PwLinkArray *links = pw_link_array_new();
    g_auto(GStrv) lines = g_strsplit(section_text(test, section), "\n", -1);
    for (char **line = lines; *line && **line; line++)
        pw_link_array_append(links, read_file_line(*line));
    pw_link_array_sort(links);
    return links;
}

static PwIndex *read_published(const Case *test)
{
    PwIndex *index = pw_index_new("nightly/cu130");
    g_autoptr(PwLinkArray) links = read_links(test, "published");
    PW_FOREACH(const PwLink, link, links) {
        g_autoptr(PwEntry) entry =
            pw_entry_for_link(link, link->url ? PW_ORIGIN_UPSTREAM : PW_ORIGIN_LOCAL);
        pw_index_put(index, entry);
    }
    return index;
}

static PwProject *read_page(const Case *test, const PwProjectKey *key)
{
    PwProject *project = pw_project_new(key, "https://index.example/");
    PW_FOREACH(const PwLink, whole, test->upstream) {
        if (!g_str_equal(whole->name->project, key->name))
            continue;
        PwFileFields shown = pw_link_file(whole);
        shown.metadata = NULL;
        PwLink *link = pw_link_for_file(&shown);
        link->yanked = g_strdup(whole->yanked);
        link->offers_metadata = true;
        pw_link_array_append(project->links, link);
    }
    if (!project->links->len)
        pw_project_fail(project, &(GError){PW_ERROR, PW_ERROR_NOT_FOUND, "404"});
    return project;
}

static void fetch_wanted(const Case *test, PwCatalogue *catalogue)
{
    PW_FOREACH(const PwProjectKey, key, catalogue->wanted_pages)
        pw_catalogue_add(catalogue, read_page(test, key));
    PW_FOREACH(PwLink, link, catalogue->wanted_metadata) {
        const PwLink *whole = pw_link_array_find(test->upstream, link->name);
        if (whole->error)
            link->error = g_error_copy(whole->error);
        else
            pw_link_set_metadata(link, whole->metadata);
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
                                        "[index nightly/cu130]\ninspect = no\n",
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
    g_autoptr(PwEntryArray) entries = pw_index_entries(plan->files);
    PW_FOREACH(PwEntry, entry, entries)
        g_string_append_printf(text, "%s\n", entry->name->text);
    g_string_replace(text, "-py3-none-any.whl", "", 0);
    g_string_replace(text, ".whl", "", 0);
    PW_FOREACH(const PwRename, rename, plan->renames)
        g_string_append_printf(text, "rename: %s → %s %s: %s\n", rename->requested,
                               rename->resolved, rename->version, rename->reason);
    PW_FOREACH(const PwProblem, problem, plan->problems) {
        g_autoptr(GString) message = g_string_new(problem->message);
        g_string_replace(message, "\n", "\n  ", 0);
        g_string_append_printf(text, "%s: %s\n", pw_severity_text(problem->severity), message->str);
    }
    return g_string_free(text, false);
}

static void check_work(const Case *test, const char *kind, guint64 done)
{
    const char *bound = strstr(section_text(test, "most"), kind);
    if (bound && done > g_ascii_strtoull(bound + strlen(kind), NULL, 10)) {
        fprintf(stderr, "%s takes %" G_GUINT64_FORMAT " %s\n", g_test_get_path(), done, kind);
        g_test_fail();
    }
}

static guint64 count_steps(const PwResolveContext *context, const GPtrArray *lists)
{
    g_autoptr(PwChooser) chooser = pw_chooser_new(context, lists);
    g_autoptr(GHashTable) no_constraints = pw_groups_new();
    pw_target_eval_focus(chooser->eval, pw_targets_all(context->config->targets), 0);
    const PwPinList *list = g_ptr_array_index(lists, 0);
    g_autoptr(PwSolution) solution = pw_solve(chooser, list->pins, no_constraints);
    return solution->steps;
}

static char *resolve(const Case *test)
{
    g_autoptr(PwConfig) config = read_config(test);
    g_autoptr(PwIndex) published = read_published(test);
    g_autoptr(PwCatalogue) catalogue = pw_catalogue_new();
    g_autoptr(PwBlockList) blocked = pw_block_list_new(NULL, read_list(test, "blocked"));
    g_free(save(test, "constraints", section_text(test, "constraints")));
    g_autoptr(GPtrArray) lists = pw_pin_lists_new();
    g_ptr_array_add(lists, read_list(test, "pins"));
    g_ptr_array_add(lists, read_list(test, "more"));
    if (g_hash_table_contains(test->sections, "strict"))
        config->policy.run_deny = g_strsplit("gap wrong-accelerator", " ", -1);
    PwResolveContext context = {.mode = PW_RESOLVE_FROM_UPSTREAM,
                                .config = config->indexes->pdata[0],
                                .published = published,
                                .catalogue = catalogue,
                                .mirror = config,
                                .blocked = blocked,
                                .lookahead = pw_lookahead_new()};
    g_autoptr(PwPlan) plan = NULL;
    unsigned rounds = 0;
    unsigned metadata = 0;
    unsigned plans = 0;
    for (;; rounds++) {
        bool is_premature = pw_lookahead_advance(&context);
        plans += !is_premature;
        if (!is_premature && (plan = pw_plan_make(&context, lists)))
            break;
        metadata += catalogue->wanted_metadata->len;
        fetch_wanted(test, catalogue);
    }
    pw_lookahead_free(g_steal_pointer(&context.lookahead));
    check_work(test, "plans", plans);
    check_work(test, "rounds", rounds);
    check_work(test, "metadata", metadata);
    check_work(test, "steps", count_steps(&context, lists));

    g_autoptr(PwProposal) proposal = pw_proposal_new(PW_PROPOSAL_SYNC, published);
    g_autoptr(PwEvidence) evidence = pw_evidence_new(context.config);
    evidence->mirror = config;
    evidence->lists = g_ptr_array_ref(lists);
    pw_gate_screen_plan(proposal, evidence, plan);
    pw_proposal_add_plan(proposal, plan);
    pw_gate_judge(proposal, evidence);
    PW_FOREACH(const PwProblem, problem, proposal->open)
        if (problem->code == PW_PROBLEM_WRONG_ACCELERATOR)
            pw_problems_add_copy(plan->problems, problem, NULL);
    return describe(plan);
}

static void run_case(const void *path)
{
    g_autofree char *directory = g_dir_make_tmp("resolver-XXXXXX", NULL);
    g_autoptr(GHashTable) sections = read_sections(path);
    Case test = {directory, sections, NULL};
    g_autoptr(PwLinkArray) upstream = read_links(&test, "upstream");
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
