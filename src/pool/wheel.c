#include "base/stop.h"
#include "pool/contents.h"

#define DIST_INFO ".dist-info"
#define READ_SIZE (64 * 1024)

static bool fail_zip(GError **error, zip_error_t *cause, const char *member)
{
    pw_zip_fail(error, cause);
    return pw_fail_prefix(error, "cannot read %.200s", member);
}

static zip_t *open_wheel(const char *path, GError **error)
{
    zip_t *zip = pw_zip_open_file(path, error);
    if (!zip)
        pw_fail_prefix(error, "cannot read it as a zip file");
    return zip;
}

static const char *member_name(zip_t *zip, zip_int64_t index)
{
    return zip_get_name(zip, (zip_uint64_t)index, ZIP_FL_ENC_RAW) ?: "";
}

/* Without `text`, the bytes are only checked. */
static bool read_member(zip_t *zip, zip_int64_t index, GString *text, GError **error)
{
    g_autoptr(zip_file_t) member = zip_fopen_index(zip, (zip_uint64_t)index, 0);
    if (!member)
        return fail_zip(error, zip_get_error(zip), member_name(zip, index));
    char buffer[READ_SIZE];
    zip_int64_t size;
    while ((size = zip_fread(member, buffer, sizeof buffer)) > 0) {
        if (!pw_stop_check(error))
            return false;
        if (text && g_string_append_len(text, buffer, size)->len > PW_METADATA_MAX_SIZE)
            return pw_fail(error, PW_ERROR_INVALID, "%.200s is past the limit of %d MiB",
                           member_name(zip, index), PW_METADATA_MAX_SIZE >> 20);
    }
    return size == 0 || fail_zip(error, zip_file_get_error(member), member_name(zip, index));
}

typedef struct {
    zip_int64_t metadata, wheel; /* their indexes, or -1 */
    bool has_record;
} Found;

/* Of two members with one name the last counts, as it does for pip. */
static bool find_dist_info(zip_t *zip, char **folder, Found *found, GError **error)
{
    for (zip_int64_t i = 0, count = zip_get_num_entries(zip, 0); i < count; i++) {
        const char *name = member_name(zip, i);
        size_t length = strcspn(name, "/");
        g_autofree char *top = g_strndup(name, length);
        if (!g_str_has_suffix(top, DIST_INFO))
            continue;
        if (*folder && !g_str_equal(*folder, top))
            return pw_fail(error, PW_ERROR_INVALID,
                           "it has two " DIST_INFO " folders, %.200s and %.200s", *folder, top);
        if (!*folder)
            *folder = g_steal_pointer(&top);
        if (g_str_equal(name + length, "/METADATA"))
            found->metadata = i;
        if (g_str_equal(name + length, "/WHEEL"))
            found->wheel = i;
        found->has_record |= g_str_equal(name + length, "/RECORD");
    }
    return *folder || pw_fail(error, PW_ERROR_INVALID, "it has no " DIST_INFO " folder");
}

static bool check_wheel_version(zip_t *zip, zip_int64_t index, GError **error)
{
    static const char field[] = "\nWheel-Version:";
    g_autoptr(GString) text = g_string_new("\n");
    if (!read_member(zip, index, text, error))
        return false;
    const char *line = strcasestr(text->str, field);
    if (!line)
        return pw_fail(error, PW_ERROR_INVALID, "its WHEEL has no Wheel-Version");
    line += strlen(field);
    g_autofree char *version = g_strstrip(g_strndup(line, strcspn(line, "\r\n")));
    if (!g_ascii_isdigit(*version) || version[strspn(version, "0123456789.")])
        return pw_fail(error, PW_ERROR_INVALID, "its Wheel-Version is no number");
    return g_ascii_strtoull(version, NULL, 10) <= 1 ||
           pw_fail(error, PW_ERROR_INVALID,
                   "its Wheel-Version is %.20s, and installers take only 1.x", version);
}

static bool leaves_its_folder(const char *path)
{
    int depth = *path == '/' ? -1 : 0;
    for (; *path && depth >= 0; path += strspn(path, "/")) {
        size_t length = strcspn(path, "/");
        bool is_dots = length <= 2 && strspn(path, ".") == length;
        depth += is_dots ? 1 - (int)length : 1;
        path += length;
    }
    return depth < 0;
}

/* NAME.data/SCHEME/PATH goes to PATH within the scheme's folder, and the rest to site-packages. */
static bool check_destination(const char *member, GError **error)
{
    static const char *const schemes[] = {"/purelib/", "/platlib/", "/headers/", "/scripts/",
                                          "/data/"};
    const char *top_end = member + strcspn(member, "/");
    const char *suffix = top_end - MIN((size_t)(top_end - member), strlen(".data"));
    const char *path = g_str_has_prefix(suffix, ".data") ? NULL : member;
    for (size_t i = 0; !path && i < G_N_ELEMENTS(schemes); i++)
        if (g_str_has_prefix(top_end, schemes[i]))
            path = top_end + strlen(schemes[i]);
    if (g_str_has_suffix(member, "/") || (path && !leaves_its_folder(path)))
        return true;
    return pw_fail(error, PW_ERROR_INVALID, "its member %.200s %s", member,
                   path ? "would be installed outside the environment"
                        : "is in no part of .data that installers know");
}

static bool check_installable(zip_t *zip, const Found *found, GError **error)
{
    if (!found->has_record)
        return pw_fail(error, PW_ERROR_INVALID, "it has no RECORD");
    for (zip_int64_t i = 0, count = zip_get_num_entries(zip, 0); i < count; i++)
        if (!check_destination(member_name(zip, i), error))
            return false;
    return check_wheel_version(zip, found->wheel, error);
}

bool pw_contents_read_wheel(PwContents *contents, zip_t *zip, bool has_all, GError **error)
{
    Found found = {.metadata = -1, .wheel = -1};
    if (!find_dist_info(zip, &contents->dist_info, &found, error))
        return false;
    if (found.metadata < 0 || found.wheel < 0)
        return pw_fail(error, PW_ERROR_INVALID, "it has no %.200s/%s", contents->dist_info,
                       found.metadata < 0 ? "METADATA" : "WHEEL");
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_member(zip, found.metadata, text, error))
        return false;
    if (has_all)
        check_installable(zip, &found, &contents->defect);
    contents->text = g_string_free_to_bytes(g_steal_pointer(&text));
    return pw_contents_parse(contents, contents->text, error);
}

bool pw_wheel_check_intact(const char *path, bool checks_members, GError **error)
{
    g_autoptr(zip_t) zip = open_wheel(path, error);
    for (zip_int64_t i = 0; zip && checks_members && i < zip_get_num_entries(zip, 0); i++)
        if (!read_member(zip, i, NULL, error))
            return false;
    return zip != NULL;
}

bool pw_contents_read(PwContents *contents, const PwFilename *name, const char *path,
                      PwExamine *examine, GError **error)
{
    if (!name->tags)
        return pw_contents_read_sdist(contents, path, error);
    g_autoptr(zip_t) zip = open_wheel(path, error);
    if (!zip || !pw_contents_read_wheel(contents, zip, true, error))
        return false;
    contents->facts = examine ? examine(zip) : NULL;
    return true;
}
