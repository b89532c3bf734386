#include "site/mark.h"

#include "base/array.h"
#include "base/batch.h"
#include "base/fs.h"
#include "base/text.h"
#include "model/layout.h"
#include "site/owner.h"

#define MARK_FILE ".pinwheel-mark"
#define LARGEST_MARK (16 * 1024 * 1024)

void pw_mark_free(PwMark *mark)
{
    g_free(mark->id);
    g_clear_pointer(&mark->revision, pw_revision_free);
    g_free(mark->state);
    g_ptr_array_unref(mark->indexes);
    g_free(mark);
}

static GBytes *read_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return pw_fs_size(path) < 0 ? NULL : pw_fs_read(path, LARGEST_MARK, NULL);
}

static bool write_file(const char *folder, const char *name, const char *line, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GBytes) text = g_bytes_new_take(g_strconcat(line, "\n", NULL), strlen(line) + 1);
    g_autoptr(PwBatch) batch = pw_batch_new(folder);
    return pw_owner_file_holds(path, text) ||
           (pw_batch_write(batch, path, text, error) && pw_batch_commit(batch, error));
}

PwMark *pw_mark_read(const char *root)
{
    g_autoptr(GBytes) text = read_file(root, MARK_FILE);
    g_autoptr(json_t) document = text ? json_loads(g_bytes_get_data(text, NULL), 0, NULL) : NULL;
    const char *state = pw_json_get_text(document, "state");
    g_autoptr(PwMark) mark = g_new(PwMark, 1);
    *mark = (PwMark){g_strdup(pw_json_get_text(document, "id")),
                     pw_revision_from_json(json_object_get(document, "revision")),
                     state ? g_uri_unescape_string(state, NULL) : NULL,
                     g_ptr_array_new_with_free_func(g_free)};
    const json_t *indexes = json_object_get(document, "indexes");
    for (size_t i = 0; i < json_array_size(indexes); i++)
        if (json_is_string(json_array_get(indexes, i)))
            g_ptr_array_add(mark->indexes, g_strdup(json_string_value(json_array_get(indexes, i))));
    bool is_whole = mark->id && g_uuid_string_is_valid(mark->id) && mark->revision && mark->state;
    return is_whole ? g_steal_pointer(&mark) : NULL;
}

bool pw_mark_write(const char *root, const PwMark *mark, GError **error)
{
    json_t *indexes = json_array();
    PW_FOREACH(const char, name, mark->indexes)
        json_array_append_new(indexes, pw_json_text(name));
    /* A path need not be UTF-8, as JSON must. */
    g_autofree char *state = g_uri_escape_string(mark->state, "/", false);
    g_autoptr(json_t) document =
        json_pack("{ss ss so so}", "id", mark->id, "state", state, "indexes", indexes, "revision",
                  pw_revision_to_json(mark->revision));
    g_autofree char *line = json_dumps(document, JSON_COMPACT);
    return write_file(root, MARK_FILE, line, error);
}

char *pw_mark_read_id(const char *folder)
{
    g_autoptr(GBytes) text = read_file(folder, PW_ID_FILE);
    const char *start = text ? g_bytes_get_data(text, NULL) : "";
    /* An admin may write this file, with any editor. */
    g_autofree char *id =
        g_strstrip(g_ascii_strdown(start + pw_text_bom_size(start, strlen(start)), -1));
    return g_uuid_string_is_valid(id) ? g_steal_pointer(&id) : NULL;
}

bool pw_mark_write_id(const char *folder, const char *id, GError **error)
{
    return write_file(folder, PW_ID_FILE, id, error);
}

bool pw_mark_is_root(const char *folder)
{
    g_autofree char *mark = g_build_filename(folder, MARK_FILE, NULL);
    /* Release 1.0 wrote no mark, but every root has this stylesheet. */
    g_autofree char *stylesheet = g_build_filename(folder, PW_BROWSE_FOLDER, "pinwheel.css", NULL);
    return pw_fs_size(mark) >= 0 || pw_fs_size(stylesheet) >= 0;
}
