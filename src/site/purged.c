#include "site/purged.h"

#include "base/batch.h"
#include "base/fs.h"
#include "base/json.h"
#include "base/text.h"
#include "model/layout.h"
#include "site/owner.h"

#define MARK "pinwheel purged"
#define LARGEST_FILE (16 * 1024 * 1024)

static GBytes *format(const GPtrArray *requirements)
{
    json_t *texts = json_array();
    PW_FOREACH(const char, requirement, requirements)
        json_array_append_new(texts, pw_json_text(requirement));
    g_autoptr(json_t) document = json_pack("{ss so}", "_generator", MARK, "purged", texts);
    g_autofree char *line = json_dumps(document, JSON_COMPACT);
    return g_bytes_new_take(g_strconcat(line, "\n", NULL), strlen(line) + 1);
}

bool pw_purged_write(const char *root, const PwBans *bans, GError **error)
{
    g_autoptr(GPtrArray) requirements = g_ptr_array_new();
    PW_FOREACH(const PwBan, ban, bans)
        if (ban->kind == PW_BAN_PURGE)
            g_ptr_array_add(requirements, ban->pin->requirement->text);
    pw_text_sort(requirements);
    g_autofree char *path = g_build_filename(root, PW_PURGED_FILE, NULL);
    g_autoptr(GBytes) text = format(requirements);
    if (requirements->len ? pw_owner_file_holds(path, text)
                          : pw_owner_of(path, MARK) != PW_OWNER_US)
        return true;
    g_autoptr(PwBatch) batch = pw_batch_new(root);
    if (!requirements->len)
        pw_batch_remove(batch, path);
    return (!requirements->len || pw_batch_write(batch, path, text, error)) &&
           pw_batch_commit(batch, error);
}

void pw_purged_read(const char *root, PwBans *bans)
{
    g_autofree char *path = g_build_filename(root, PW_PURGED_FILE, NULL);
    g_autoptr(GBytes) text = pw_fs_read(path, (size_t)LARGEST_FILE, NULL);
    g_autoptr(json_t) document = text ? json_loads(g_bytes_get_data(text, NULL), 0, NULL) : NULL;
    const json_t *texts = json_object_get(document, "purged");
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const char *requirement = json_string_value(json_array_get(texts, i)) ?: "";
        g_autoptr(PwBan) ban = pw_ban_new(PW_BAN_PURGE, requirement, "", NULL);
        if (ban && !pw_bans_find_purge(bans, ban->pin->requirement))
            pw_bans_append(bans, g_steal_pointer(&ban));
    }
}
