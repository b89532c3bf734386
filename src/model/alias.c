#include "model/alias.h"

#include "base/digest.h"
#include "base/gzip.h"

#define WHEEL_FILE                                                                                 \
    "Wheel-Version: 1.0\nGenerator: pinwheel\nRoot-Is-Purelib: true\nTag: py3-none-any\n"

enum {
    ZIP_VERSION = 20,
    ZIP_MADE_ON_UNIX = 3 << 8,
    ZIP_1980_01_01 = 1 << 5 | 1,
    ZIP_FILE_MODE = 0100644,
    ZIP_LOCAL_HEADER = 0x04034b50,
    ZIP_DIRECTORY_ENTRY = 0x02014b50,
    ZIP_END = 0x06054b50,
};

typedef struct {
    GString *body, *directory;
    unsigned members;
} Zip;

static void put(GString *out, guint64 number, unsigned bytes)
{
    for (unsigned i = 0; i < bytes; i++)
        g_string_append_c(out, (char)(number >> (8 * i)));
}

/* The fields that a member's local header and its directory entry share. */
static void put_description(GString *out, const char *path, const char *content)
{
    put(out, ZIP_VERSION, 2);
    put(out, 0, 6); /* no flags, stored, midnight */
    put(out, ZIP_1980_01_01, 2);
    put(out, pw_crc32(content, strlen(content)), 4);
    put(out, strlen(content), 4);
    put(out, strlen(content), 4);
    put(out, strlen(path), 2);
    put(out, 0, 2); /* no extra field */
}

static void zip_add(Zip *zip, const char *path, const char *content)
{
    put(zip->directory, ZIP_DIRECTORY_ENTRY, 4);
    put(zip->directory, ZIP_MADE_ON_UNIX | ZIP_VERSION, 2);
    put_description(zip->directory, path, content);
    put(zip->directory, 0, 6); /* no comment, first disk, binary */
    put(zip->directory, (guint64)ZIP_FILE_MODE << 16, 4);
    put(zip->directory, zip->body->len, 4);
    g_string_append(zip->directory, path);

    put(zip->body, ZIP_LOCAL_HEADER, 4);
    put_description(zip->body, path, content);
    g_string_append(zip->body, path);
    g_string_append(zip->body, content);
    zip->members++;
}

static GBytes *zip_finish(Zip *zip)
{
    size_t directory_offset = zip->body->len;
    g_string_append_len(zip->body, zip->directory->str, (gssize)zip->directory->len);
    put(zip->body, ZIP_END, 4);
    put(zip->body, 0, 4); /* one disk */
    put(zip->body, zip->members, 2);
    put(zip->body, zip->members, 2);
    put(zip->body, zip->directory->len, 4);
    put(zip->body, directory_offset, 4);
    put(zip->body, 0, 2); /* no comment */
    g_string_free(zip->directory, true);
    return g_string_free_to_bytes(zip->body);
}

static void add_recorded(Zip *zip, GString *record, const char *stem, const char *member,
                         const char *content)
{
    guint8 digest[32];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)content, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *hash = g_base64_encode(digest, size);
    g_strdelimit(g_strdelimit(g_strdelimit(hash, "+", '-'), "/", '_'), "=", '\0');

    g_autofree char *path = g_strdup_printf("%s.dist-info/%s", stem, member);
    g_string_append_printf(record, "%s,sha256=%s,%zu\n", path, hash, strlen(content));
    zip_add(zip, path, content);
}

static GBytes *make_wheel(const char *stem, const char *metadata)
{
    Zip zip = {g_string_new(NULL), g_string_new(NULL), 0};
    g_autoptr(GString) record = g_string_new(NULL);
    add_recorded(&zip, record, stem, "METADATA", metadata);
    add_recorded(&zip, record, stem, "WHEEL", WHEEL_FILE);
    g_autofree char *path = g_strdup_printf("%s.dist-info/RECORD", stem);
    g_string_append_printf(record, "%s,,\n", path);
    zip_add(&zip, path, record->str);
    return zip_finish(&zip);
}

static char *make_metadata(const char *name, const char *real, const char *version,
                           const char *const *extras)
{
    GString *text = g_string_new("Metadata-Version: 2.1\n");
    g_string_append_printf(text, "Name: %s\nVersion: %s\nSummary: Another name for %s\n", name,
                           version, real);
    g_string_append_printf(text, "Requires-Dist: %s==%s\n", real, version);
    for (; *extras; extras++)
        g_string_append_printf(text,
                               "Provides-Extra: %s\nRequires-Dist: %s[%s]==%s; extra == \"%s\"\n",
                               *extras, real, *extras, version, *extras);
    return g_string_free(text, false);
}

static char *make_stem(const char *name, const char *version)
{
    g_autofree char *escaped = g_strdelimit(g_strdup(name), "-", '_');
    return g_strdup_printf("%s-%s", escaped, version);
}

PwEntry *pw_alias_new(const char *name, const char *real, const PwVersion *version,
                      const char *const *extras, const char *upload_time, GError **error)
{
    g_autofree char *stem = make_stem(name, pw_version_text(version));
    g_autofree char *wheel = g_strconcat(stem, "-py3-none-any.whl", NULL);
    g_autofree char *text = make_metadata(name, real, pw_version_text(version), extras);
    g_autoptr(PwMetadata) metadata = pw_metadata_parse(text, strlen(text), error);
    g_autoptr(PwFilename) filename = metadata ? pw_filename_parse(wheel, error) : NULL;
    if (!filename)
        return NULL;

    g_autoptr(GBytes) bytes = make_wheel(stem, text);
    g_autofree char *sha256 = pw_sha256(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_autofree char *metadata_sha256 = pw_sha256(text, strlen(text));
    PwFile file = {.name = filename,
                   .sha256 = sha256,
                   .size = (gint64)g_bytes_get_size(bytes),
                   .upload_time = (char *)upload_time,
                   .metadata_sha256 = metadata_sha256,
                   .metadata = metadata};
    return pw_entry_new(&(PwEntry){&file, .origin = PW_ORIGIN_ALIAS});
}

GBytes *pw_alias_bytes(PwEntry *alias)
{
    const char *version = pw_version_text(alias->name->version);
    g_autofree char *stem = make_stem(alias->name->project, version);
    g_autofree char *text = make_metadata(alias->name->project, pw_entry_alias_of(alias), version,
                                          (const char *const *)alias->file->metadata->extras);
    return make_wheel(stem, text);
}
