#include "input/osv_dump.h"

#include "base/digest.h"
#include "base/fs.h"
#include "base/stop.h"
#include "base/zip.h"
#include "input/osv_record.h"

#include <errno.h>
#include <sys/stat.h>

#define LARGEST_RECORD (8 * 1024 * 1024)
#define LARGEST_TOTAL ((guint64)4 * 1024 * 1024 * 1024)

void pw_osv_dump_free(PwOsvDump *dump)
{
    pw_advisory_array_unref(dump->advisories);
    g_hash_table_unref(dump->skipped);
    g_free(dump->first_skipped);
    g_free(dump);
}

static PwOsvDump *new_dump(void)
{
    PwOsvDump dump = {pw_advisory_array_new(),
                      .skipped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return g_memdup2(&dump, sizeof dump);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A Mac leaves "._NAME.json" beside each file. */
static bool is_record_name(const char *path)
{
    const char *name = base_name(path), *suffix = strrchr(name, '.');
    return *name != '.' && suffix && g_ascii_strcasecmp(suffix, ".json") == 0;
}

/* Takes `text`, which is NULL if `error` says why the file cannot be read. */
static void add_record(PwOsvDump *dump, const char *path, GBytes *text, GError **error)
{
    bool is_python = false;
    if (text && pw_osv_record_read(g_bytes_get_data(text, NULL) ?: "", g_bytes_get_size(text),
                                   base_name(path), dump->advisories, &is_python, error)) {
        dump->records += is_python;
    } else {
        g_hash_table_add(dump->skipped, g_strdup(base_name(path)));
        if (!dump->first_skipped && *error)
            dump->first_skipped = g_strconcat(base_name(path), ": ", (*error)->message, NULL);
    }
    g_bytes_unref(text);
}

static bool check_has_records(const PwOsvDump *dump, GError **error)
{
    if (!dump->records && dump->first_skipped)
        return pw_fail(error, PW_ERROR_INVALID, "it has no sound record; %s", dump->first_skipped);
    return dump->records ||
           pw_fail(error, PW_ERROR_INVALID, "it has no .json file with an OSV record about Python");
}

/* Asking for one byte more makes libzip check the CRC. */
static GBytes *read_member(zip_t *zip, const zip_stat_t *member, GError **error)
{
    if (member->size > (zip_uint64_t)LARGEST_RECORD) {
        pw_fail(error, PW_ERROR_INVALID, "it is larger than the limit of %d MiB",
                LARGEST_RECORD >> 20);
        return NULL;
    }
    g_autoptr(zip_file_t) file = zip_fopen_index(zip, member->index, 0);
    g_autofree char *text = g_malloc(member->size + 1);
    if (file && zip_fread(file, text, member->size) == (zip_int64_t)member->size &&
        zip_fread(file, text + member->size, 1) == 0)
        return g_bytes_new_take(g_steal_pointer(&text), member->size);
    pw_fail(error, PW_ERROR_INVALID, "it cannot be unpacked");
    return NULL;
}

static bool read_members(zip_t *zip, PwOsvDump *dump, GError **error)
{
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(zip_stat_t));
    guint64 total = 0;
    zip_stat_t found;
    for (zip_uint64_t i = 0; zip_stat_index(zip, i, 0, &found) == 0; i++)
        if (is_record_name(found.name)) {
            g_array_append_val(members, found);
            total += MIN(found.size, (zip_uint64_t)LARGEST_RECORD);
        }
    if (total > LARGEST_TOTAL)
        return pw_fail(error, PW_ERROR_INVALID, "it unpacks to more than the limit of 4 GiB");
    PW_FOREACH_VALUE(const zip_stat_t, member, members) {
        g_autoptr(GError) fault = NULL;
        if (!pw_stop_check(error))
            return false;
        add_record(dump, member->name, read_member(zip, member, &fault), &fault);
    }
    return true;
}

PwOsvDump *pw_osv_dump_read_zip(GBytes *bytes, GError **error)
{
    zip_source_t *source =
        zip_source_buffer_create(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, NULL);
    g_autoptr(zip_t) zip = pw_zip_open(source, NULL);
    if (!zip) {
        pw_fail(error, PW_ERROR_INVALID, "it is no zip, or only a part of one");
        return NULL;
    }
    g_autoptr(PwOsvDump) dump = new_dump();
    return read_members(zip, dump, error) && check_has_records(dump, error) ? g_steal_pointer(&dump)
                                                                            : NULL;
}

/* The records' paths below `folder`, and the folders' own. Links to folders are not followed. */
static bool list_paths(const char *folder, GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) names = pw_fs_list(folder, error);
    PW_FOREACH(const char, name, names) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat info;
        if (is_record_name(name))
            g_ptr_array_add(paths, g_steal_pointer(&path));
        else if (*name != '.' && lstat(path, &info) == 0 && S_ISDIR(info.st_mode) &&
                 !list_paths(path, paths, error))
            return false;
    }
    return names != NULL;
}

/* The one file, or the records of a folder. */
static GPtrArray *find_files(const char *path, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    struct stat info;
    if (stat(path, &info) != 0) {
        pw_fail(error, PW_ERROR_FAILED, "%s", g_strerror(errno));
        return NULL;
    }
    if (!S_ISDIR(info.st_mode))
        g_ptr_array_add(paths, g_strdup(path));
    else if (!list_paths(path, paths, error))
        return NULL;
    return g_steal_pointer(&paths);
}

char *pw_osv_dump_validator(const char *path, gint64 *modified, GError **error)
{
    g_autoptr(GPtrArray) paths = find_files(path, error);
    g_autoptr(PwDigest) digest = pw_digest_new("sha256");
    *modified = 0;
    PW_FOREACH(const char, file, paths) {
        struct stat info = {0};
        stat(file, &info);
        /* The time of the last change catches a copy that kept its size and modification time. */
        gint64 facts[] = {info.st_size, info.st_mtim.tv_sec, info.st_ctim.tv_sec,
                          info.st_ctim.tv_nsec};
        pw_digest_update(digest, file, strlen(file) + 1);
        pw_digest_update(digest, facts, sizeof facts);
        *modified = MAX(*modified, info.st_mtim.tv_sec);
    }
    return paths ? pw_digest_finish(digest) : NULL;
}

PwOsvDump *pw_osv_dump_read(const char *path, GError **error)
{
    if (pw_fs_size(path) >= 0 && !is_record_name(path)) {
        g_autoptr(GBytes) zip = pw_fs_read(path, (size_t)PW_OSV_MAX_ZIP_SIZE, error);
        return zip ? pw_osv_dump_read_zip(zip, error) : NULL;
    }
    g_autoptr(GPtrArray) paths = find_files(path, error);
    g_autoptr(PwOsvDump) dump = new_dump();
    PW_FOREACH(const char, file, paths) {
        g_autoptr(GError) fault = NULL;
        if (!pw_stop_check(error))
            return NULL;
        add_record(dump, file, pw_fs_read(file, (size_t)LARGEST_RECORD, &fault), &fault);
    }
    return paths && check_has_records(dump, error) ? g_steal_pointer(&dump) : NULL;
}
