#include "site/browse.h"

#include "base/batch.h"
#include "base/embedded.h"
#include "base/fs.h"
#include "base/text.h"
#include "model/layout.h"
#include "site/markup.h"
#include "site/owner.h"
#include "site/template.h"
#include "site/view.h"

#define FRONT_PAGE "index.html"
/* The same page, which takes over if the root's index.html is someone else's. */
#define SPARE_FRONT_PAGE PW_BROWSE_FOLDER "/index.html"
#define EXTRA_STYLESHEET PW_BROWSE_FOLDER "/pinwheel-extra.css"
#define LARGEST_STYLESHEET (1 << 20)

typedef struct {
    const PwConfig *config;
    PwBatch *batch;
    PwProblems *problems;
    const char *home;
} Output;

static bool is_foreign(const char *path)
{
    PwOwner owner = pw_owner_of(path, PW_GENERATOR_BROWSE);
    return owner != PW_OWNER_US && owner != PW_OWNER_NOBODY;
}

static bool put_file(const Output *output, const char *name, GBytes *text, GError **error)
{
    g_autofree char *path = g_build_filename(output->config->root, name, NULL);
    if (pw_owner_file_holds(path, text))
        return true;
    if (!is_foreign(path))
        return pw_batch_write(output->batch, path, text, error);
    pw_problems_add(output->problems, PW_PROBLEM_PAGE_WITHHELD, NULL, NULL,
                    "%s is not pinwheel's, so it stays as it is\n"
                    "remove it to have the page for people there",
                    path);
    return true;
}

static bool put_asset(const Output *output, const char *name, GError **error)
{
    g_autofree char *source = g_strconcat("www/", name, NULL);
    g_autofree char *path = g_strconcat(PW_BROWSE_FOLDER "/", name, NULL);
    const char *text = pw_embedded_text(source);
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    return put_file(output, path, bytes, error);
}

/* The copy gets our mark. If the file cannot be read, the last copy stays. */
static bool put_extra_stylesheet(const Output *output, GError **error)
{
    const PwConfig *config = output->config;
    g_autofree char *path = g_build_filename(config->root, EXTRA_STYLESHEET, NULL);
    if (!config->stylesheet) {
        if (pw_owner_of(path, PW_GENERATOR_BROWSE) == PW_OWNER_US)
            pw_batch_remove(output->batch, path);
        return true;
    }
    g_autoptr(GError) failure = NULL;
    g_autoptr(GBytes) source = pw_fs_read(config->stylesheet, LARGEST_STYLESHEET, &failure);
    const char *text = source ? g_bytes_get_data(source, NULL) : NULL;
    if (!source || !g_utf8_validate_len(text, g_bytes_get_size(source), NULL)) {
        pw_problems_add(output->problems, PW_PROBLEM_PAGE_WITHHELD, NULL, NULL,
                        "the pages do not get the `stylesheet` of [mirror]\n%s",
                        source ? "it is not UTF-8; save it as that" : failure->message);
        return true;
    }
    text += pw_text_bom_size(text, strlen(text));
    char *marked = g_strconcat("/* generator: \"" PW_GENERATOR_BROWSE "\" */\n", text, NULL);
    g_autoptr(GBytes) bytes = g_bytes_new_take(marked, strlen(marked));
    return put_file(output, EXTRA_STYLESHEET, bytes, error);
}

static bool put_page(const Output *output, const char *name, const char *template, json_t *view,
                     GError **error)
{
    g_autofree char *directory = g_path_get_dirname(name);
    pw_view_take(view, "root", strchr(name, '/') ? pw_markup_url_to_root(directory) : NULL);
    pw_view_set(view, "home", output->home);
    pw_view_set(view, "public_url", output->config->public_url);
    pw_view_set(view, "site", output->config->title);
    pw_view_set(view, "stylesheet", output->config->stylesheet ? EXTRA_STYLESHEET : NULL);
    g_autoptr(GBytes) html = pw_template_render(pw_embedded_text(template), view, error);
    return html && put_file(output, name, html, error);
}

/* `summaries` gets what the front page says of each. */
static bool put_index_pages(const Output *output, const PwStatus *status, json_t *summaries,
                            GError **error)
{
    PW_FOREACH(const PwIndexStatus, index, status->indexes) {
        g_autofree char *name =
            g_build_filename(PW_BROWSE_FOLDER, index->index->name, "index.html", NULL);
        g_autoptr(PwOverview) overview = pw_overview_new(output->config, index);
        json_t *summary = pw_view_summary(overview);
        json_array_append_new(summaries, summary);
        g_autoptr(json_t) view = pw_view_index(overview, summary);
        if (!put_page(output, name, "www/index.html", view, error))
            return false;
    }
    return true;
}

static bool has_index(const PwStatus *status, const char *name)
{
    PW_FOREACH(const PwIndexStatus, index, status->indexes)
        if (g_str_equal(index->index->name, name))
            return true;
    return false;
}

/* Walks ROOT/browse/`parent`. */
static void remove_stale_pages(const Output *output, const PwStatus *status, const char *parent)
{
    g_autofree char *directory =
        g_build_filename(output->config->root, PW_BROWSE_FOLDER, parent, NULL);
    g_autoptr(GPtrArray) names = pw_fs_list(directory, NULL);
    PW_FOREACH(char, name, names) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        g_autofree char *child = g_build_filename(parent, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            continue;
        if (!g_str_equal(name, "index.html"))
            remove_stale_pages(output, status, child);
        else if (*parent && !has_index(status, parent) && !is_foreign(path))
            pw_batch_remove(output->batch, path);
    }
}

bool pw_browse_render(const PwConfig *config, const PwStatus *status, PwProblems *problems,
                      GError **error)
{
    g_autoptr(PwBatch) batch = pw_batch_new(config->root);
    g_autofree char *front_path = g_build_filename(config->root, FRONT_PAGE, NULL);
    Output output = {config, batch, problems,
                     is_foreign(front_path) ? SPARE_FRONT_PAGE : FRONT_PAGE};
    g_autoptr(json_t) summaries = json_array();
    /* What is linked to comes before the link, and goes after it. */
    if (!put_asset(&output, "pinwheel.css", error) || !put_asset(&output, "pinwheel.js", error) ||
        !put_extra_stylesheet(&output, error) ||
        !put_index_pages(&output, status, summaries, error))
        return false;
    g_autoptr(json_t) front = pw_view_front(config, status, summaries);
    if (!put_page(&output, SPARE_FRONT_PAGE, "www/front.html", front, error) ||
        !put_page(&output, FRONT_PAGE, "www/front.html", front, error))
        return false;
    remove_stale_pages(&output, status, "");
    return pw_batch_commit(batch, error);
}
