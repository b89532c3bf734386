/* A bucket replaces an object in one step. Other remotes, such as SFTP, are written in place, so
 * there a page goes to a scratch folder first and is then renamed. */
#include "publish/destination.h"

#include "base/batch.h"
#include "base/json.h"
#include "publish/media.h"
#include "publish/rclone.h"

#define SHA256_DIGITS 64
/* Each costs a request, where a listing gives a thousand in one. */
#define MOST_SINGLE_LOOKS 200
#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    PwDestinationFs fs;
    PwRclone rclone;
    GHashTable *sizes; /* path to gint64, from the listings */
    bool exists, has_scratch;
    json_t *features; /* NULL until the first send */
} Remote;

static char *path_on(const Remote *remote, const char *path)
{
    const char *to = remote->rclone.to;
    bool has_separator = g_str_has_suffix(to, ":") || g_str_has_suffix(to, "/");
    return g_strconcat(to, has_separator ? "" : "/", path, NULL);
}

static bool run(const Remote *remote, const char *const *arguments, const GPtrArray *paths,
                GError **error)
{
    g_autoptr(GBytes) output = pw_rclone_run(&remote->rclone, arguments, paths, error);
    return output != NULL;
}

static gint64 remote_size(PwDestinationFs *fs, const char *path)
{
    const gint64 *size = g_hash_table_lookup(((Remote *)fs)->sizes, path);
    return size ? *size : PW_SIZE_ABSENT;
}

static GBytes *remote_read(PwDestinationFs *fs, const char *path, GError **error)
{
    Remote *remote = (Remote *)fs;
    g_autofree char *there = path_on(remote, path);
    GBytes *text = pw_rclone_run(&remote->rclone, ARGUMENTS("cat", "--", there), NULL, error);
    remote->exists |= text && g_bytes_get_size(text);
    return text;
}

static bool remote_hash(PwDestinationFs *fs, const GPtrArray *paths, GHashTable *hashes,
                        GError **error)
{
    const PwRclone *rclone = &((Remote *)fs)->rclone;
    g_autoptr(GBytes) output = pw_rclone_run(
        rclone, ARGUMENTS("hashsum", "--download", "--", "sha256", rclone->to), paths, error);
    if (!output)
        return false;
    g_auto(GStrv) lines = g_strsplit(g_bytes_get_data(output, NULL), "\n", -1);
    for (char **line = lines; *line; line++)
        if (strlen(*line) > SHA256_DIGITS + 2)
            g_hash_table_insert(hashes, g_strdup(*line + SHA256_DIGITS + 2),
                                g_strndup(*line, SHA256_DIGITS));
    return true;
}

static const char *remote_fetch(PwDestinationFs *fs, const GPtrArray *paths, const char *scratch,
                                GError **error)
{
    Remote *remote = (Remote *)fs;
    const char *to = remote->rclone.to;
    return !paths->len || run(remote, ARGUMENTS("copy", "--no-check-dest", "--", to, scratch),
                              paths, error)
               ? scratch
               : NULL;
}

static bool has_feature(const Remote *remote, const char *name)
{
    return json_is_true(json_object_get(remote->features, name));
}

static bool read_features(Remote *remote, GError **error)
{
    if (remote->features)
        return true;
    g_autoptr(GBytes) output = pw_rclone_run(
        &remote->rclone, ARGUMENTS("backend", "--", "features", remote->rclone.to), NULL, error);
    if (!output)
        return false;
    g_autoptr(json_t) document = json_loads(g_bytes_get_data(output, NULL), 0, NULL);
    remote->features = json_incref(json_object_get(document, "Features"));
    remote->fs.keeps_headers = has_feature(remote, "BucketBased");
    return remote->features ||
           pw_fail(error, PW_ERROR_FAILED, "cannot read what `rclone backend features` printed");
}

/* We know what differs, so rclone is not to compare. Unless it looks first, though, a remote that
 * is no bucket may refuse a name that is taken, or keep both files. */
static const char *overwrite_flag(const Remote *remote)
{
    return has_feature(remote, "BucketBased") || has_feature(remote, "IsLocal") ? "--no-check-dest"
                                                                                : "--ignore-times";
}

static bool copy_to_bucket(const Remote *remote, const char *from, const GPtrArray *paths,
                           GError **error)
{
    const PwMedia *media = pw_media_of(paths->pdata[0]);
    g_autofree char *type = g_strconcat("Content-Type: ", media->content_type, NULL);
    g_autofree char *caching = g_strconcat("Cache-Control: ", media->cache_control, NULL);
    /* Keys that may write to a bucket often may not ask to create it. */
    const char *creation = remote->exists ? "--s3-no-check-bucket" : "--s3-no-check-bucket=false";
    return run(remote,
               ARGUMENTS("copy", overwrite_flag(remote), creation, "--copy-links",
                         "--header-upload", type, "--header-upload", caching, "--", from,
                         remote->rclone.to),
               paths, error);
}

/* One stream writes a file from its start to its end, so a file of the right size is whole. */
static bool copy_in_place(const Remote *remote, const char *from, const char *to,
                          const GPtrArray *paths, GError **error)
{
    return run(remote,
               ARGUMENTS("copy", overwrite_flag(remote), "--multi-thread-streams=0", "--copy-links",
                         "--", from, to),
               paths, error);
}

static bool purge_scratch(const Remote *remote, GError **error)
{
    g_autofree char *scratch = path_on(remote, PW_BATCH_SCRATCH);
    return run(remote, ARGUMENTS("purge", "--", scratch), NULL, error);
}

/* `top` is a file, or with `below` the folder of those files. */
static bool move_top(const Remote *remote, const char *top, const GPtrArray *below, GError **error)
{
    g_autofree char *staged = g_strconcat(PW_BATCH_SCRATCH "/", top, NULL);
    g_autofree char *from = path_on(remote, staged);
    g_autofree char *to = path_on(remote, top);
    const char *command = below->len ? "move" : "moveto";
    return run(remote, ARGUMENTS(command, overwrite_flag(remote), "--", from, to),
               below->len ? below : NULL, error);
}

/* rclone refuses to move files to a folder above their own, so each top name goes by itself. */
static bool move_into_place(const Remote *remote, const GPtrArray *paths, GError **error)
{
    for (unsigned i = 0; i < paths->len;) {
        g_autofree char *top = g_strndup(paths->pdata[i], strcspn(paths->pdata[i], "/"));
        g_autofree char *prefix = g_strconcat(top, "/", NULL);
        g_autoptr(GPtrArray) below = g_ptr_array_new();
        for (; i < paths->len && g_str_has_prefix(paths->pdata[i], prefix); i++)
            g_ptr_array_add(below, (char *)paths->pdata[i] + strlen(prefix));
        i += below->len == 0;
        if (!move_top(remote, top, below, error))
            return false;
    }
    return true;
}

static bool remote_send(PwDestinationFs *fs, const char *from, const GPtrArray *paths,
                        GError **error)
{
    Remote *remote = (Remote *)fs;
    const char *to = remote->rclone.to;
    if (!read_features(remote, error))
        return false;
    if (fs->keeps_headers)
        return copy_to_bucket(remote, from, paths, error);
    /* No page links to a file of the pool before it is whole. */
    if (!has_feature(remote, "Move") || pw_media_part(paths->pdata[0]) == PW_PART_POOL)
        return copy_in_place(remote, from, to, paths, error);
    g_autofree char *scratch = path_on(remote, PW_BATCH_SCRATCH);
    remote->has_scratch = true;
    return copy_in_place(remote, from, scratch, paths, error) &&
           move_into_place(remote, paths, error);
}

static bool remote_remove(PwDestinationFs *fs, const GPtrArray *paths, GError **error)
{
    Remote *remote = (Remote *)fs;
    return run(remote, ARGUMENTS("delete", "--", remote->rclone.to), paths, error);
}

static bool remote_sweep(PwDestinationFs *fs, GError **error)
{
    Remote *remote = (Remote *)fs;
    return !remote->has_scratch || purge_scratch(remote, error);
}

static void remote_free(PwDestinationFs *fs)
{
    g_hash_table_unref(((Remote *)fs)->sizes);
    json_decref(((Remote *)fs)->features);
    g_free(fs);
}

/* lsjson prints one object on each line, so a large listing needs no large tree. */
static bool read_listing(Remote *remote, const char *text, GError **error)
{
    for (const char *line = text; (line = strstr(line, "\n{")); line++) {
        g_autoptr(json_t) entry =
            json_loadb(line + 1, strcspn(line + 1, "\n"), JSON_DISABLE_EOF_CHECK, NULL);
        const char *path = pw_json_get_text(entry, "Path");
        if (!path)
            return pw_fail(error, PW_ERROR_FAILED, "cannot read what `rclone lsjson` printed");
        gint64 size = json_integer_value(json_object_get(entry, "Size"));
        size = size < 0 ? PW_SIZE_NOT_A_FILE : size;
        g_hash_table_insert(remote->sizes, g_strdup(path), g_memdup2(&size, sizeof size));
        remote->has_scratch |= g_str_has_prefix(path, PW_BATCH_SCRATCH "/");
    }
    return true;
}

static bool list_some(Remote *remote, const GPtrArray *paths, GError **error)
{
    g_autoptr(GBytes) output =
        pw_rclone_run(&remote->rclone,
                      ARGUMENTS("lsjson", "--recursive", "--files-only", "--no-traverse",
                                "--no-modtime", "--no-mimetype", "--", remote->rclone.to),
                      paths, error);
    return output && read_listing(remote, g_bytes_get_data(output, NULL), error);
}

static bool remote_look(PwDestinationFs *fs, const GPtrArray *paths, GError **error)
{
    Remote *remote = (Remote *)fs;
    if (paths && paths->len <= MOST_SINGLE_LOOKS)
        return !paths->len || list_some(remote, paths, error);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) output =
        pw_rclone_run(&remote->rclone,
                      ARGUMENTS("lsjson", "--recursive", "--files-only", "--fast-list",
                                "--no-modtime", "--no-mimetype", "--", remote->rclone.to),
                      NULL, &cause);
    remote->exists = output != NULL;
    if (output)
        return read_listing(remote, g_bytes_get_data(output, NULL), error);
    return pw_error_is(cause, PW_ERROR_NOT_FOUND) || pw_fail_with(error, g_steal_pointer(&cause));
}

PwDestinationFs *pw_destination_open_remote(const PwConfig *config, const char *to)
{
    Remote *remote = g_new0(Remote, 1);
    remote->fs =
        (PwDestinationFs){remote_look, remote_size,   remote_read,  remote_hash, remote_fetch,
                          remote_send, remote_remove, remote_sweep, remote_free, true};
    remote->rclone = (PwRclone){&config->net, to};
    remote->sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return &remote->fs;
}
