/* A page is read as a stream, because a tree of it can take fifty times its size, and most of an
 * idle sync's time. Only one entry is held at once. */
#include "crawl/json_page.h"

#include <yajl/yajl_parse.h>

#define LARGEST_ENTRY (1024 * 1024)
#define MOST_ENTRIES 1000000
#define EXACT_IN_A_DOUBLE 9e15

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(yajl_handle, yajl_free, NULL)

/* The keys that we read, wherever they stand. */
typedef enum {
    FILENAME,
    URL,
    HASHES,
    SIZE,
    REQUIRES_PYTHON,
    UPLOAD_TIME,
    YANKED,
    /* The three names for the metadata, the preferred one first. */
    CORE_METADATA,
    DIST_INFO_METADATA,
    DATA_DIST_INFO_METADATA,
    FILES,
    PROJECTS,
    NAME,
    META,
    API_VERSION,
    PROJECT_STATUS,
    PROJECT_STATUS_REASON,
    STATUS,
    REASON,
    OTHER_KEY
} Key;

static const char *const key_names[OTHER_KEY] = {
    [FILENAME] = "filename",
    [URL] = "url",
    [HASHES] = "hashes",
    [SIZE] = "size",
    [REQUIRES_PYTHON] = "requires-python",
    [UPLOAD_TIME] = "upload-time",
    [YANKED] = "yanked",
    [CORE_METADATA] = "core-metadata",
    [DIST_INFO_METADATA] = "dist-info-metadata",
    [DATA_DIST_INFO_METADATA] = "data-dist-info-metadata",
    [FILES] = "files",
    [PROJECTS] = "projects",
    [NAME] = "name",
    [META] = "meta",
    [API_VERSION] = "api-version",
    [PROJECT_STATUS] = "project-status",
    [PROJECT_STATUS_REASON] = "project-status-reason",
    [STATUS] = "status",
    [REASON] = "reason",
};

typedef enum {
    ABSENT, /* or null */
    IS_FALSE,
    IS_TRUE,
    NUMBER,
    STRING,
    OBJECT,
    ARRAY
} Kind;

typedef struct {
    Kind kind;
    GString *text;   /* of a number or a string */
    PwHashes hashes; /* of an object */
} Field;

/* An entry is an item of "files" or "projects", or the value of "meta" or "project-status". */
typedef struct {
    PwListing *listing;
    GError **error;
    yajl_handle parser;
    unsigned depth;       /* how many objects and arrays are open */
    Key section;          /* the member of the page that we are in */
    unsigned entry_depth; /* at which its entries stand; 0 if we skip it */
    size_t entry_start;
    unsigned entries;
    Key key;                     /* the member of the entry that we are in */
    Field fields[OTHER_KEY + 1]; /* that of OTHER_KEY stays ABSENT */
    GString *algorithm, *digest;
    bool has_list, has_failed;
} Reader;

static const char *text_of(const Reader *reader, Key key)
{
    return reader->fields[key].kind == STRING ? reader->fields[key].text->str : NULL;
}

static double number_of(const Field *field, double otherwise)
{
    return field->kind == NUMBER ? g_ascii_strtod(field->text->str, NULL) : otherwise;
}

static const char *yank_reason(const Field *yanked)
{
    if (yanked->kind == STRING && yanked->text->len)
        return yanked->text->str;
    return yanked->kind == IS_TRUE || number_of(yanked, 0) != 0 ? "" : NULL;
}

static gint64 file_size(const Field *size)
{
    double bytes = number_of(size, -1);
    return bytes >= 0 && bytes < EXACT_IN_A_DOUBLE ? (gint64)bytes : -1;
}

static const Field *metadata_offer(const Reader *reader)
{
    Key key = CORE_METADATA;
    while (key < DATA_DIST_INFO_METADATA && reader->fields[key].kind == ABSENT)
        key++;
    return &reader->fields[key];
}

static bool add_file(const Reader *reader)
{
    const Field *metadata = metadata_offer(reader), *hashes = &reader->fields[HASHES];
    PwRawLink link = {
        .filename = text_of(reader, FILENAME),
        .href = text_of(reader, URL),
        .requires_python = text_of(reader, REQUIRES_PYTHON),
        .upload_time = text_of(reader, UPLOAD_TIME),
        .yanked = yank_reason(&reader->fields[YANKED]),
        .size = file_size(&reader->fields[SIZE]),
        .offers_metadata = metadata->kind == IS_TRUE || metadata->kind == OBJECT,
        .hashes = hashes->kind == OBJECT ? hashes->hashes : (PwHashes){0},
        .metadata_hashes = metadata->kind == OBJECT ? metadata->hashes : (PwHashes){0},
    };
    if (link.href)
        return pw_listing_add(reader->listing, &link, reader->error);
    pw_listing_warn(reader->listing, "refused an entry that has no url");
    return true;
}

static bool add_entry(Reader *reader)
{
    PwListing *listing = reader->listing;
    if (++reader->entries > MOST_ENTRIES ||
        yajl_get_bytes_consumed(reader->parser) - reader->entry_start > LARGEST_ENTRY)
        return pw_fail(reader->error, PW_ERROR_INVALID,
                       "the page is past the limit of %d entries of 1 MiB each", MOST_ENTRIES);
    switch (reader->section) {
    case FILES:
        return add_file(reader);
    case PROJECTS:
        pw_listing_add_project(listing, text_of(reader, NAME));
        return true;
    case META:
        pw_listing_set_status(listing, text_of(reader, PROJECT_STATUS),
                              text_of(reader, PROJECT_STATUS_REASON));
        return pw_listing_check_version(listing, text_of(reader, API_VERSION), reader->error);
    default:
        pw_listing_set_status(listing, text_of(reader, STATUS), text_of(reader, REASON));
        return true;
    }
}

static void start_section(Reader *reader, Kind kind)
{
    Key section = reader->section;
    bool is_list =
        kind == ARRAY &&
        (section == FILES || (section == PROJECTS && pw_listing_wants_projects(reader->listing)));
    reader->has_list |= is_list;
    reader->entry_depth = is_list ? 2 : (section == META || section == PROJECT_STATUS) ? 1 : 0;
}

static void start_entry(Reader *reader, size_t size)
{
    reader->entry_start = yajl_get_bytes_consumed(reader->parser) - size;
    reader->key = OTHER_KEY;
    for (Key key = 0; key < OTHER_KEY; key++)
        reader->fields[key].kind = ABSENT;
}

/* False if that is no text, as with "\u0000" or a lone low surrogate. */
static bool set_text(GString *text, const char *data, size_t size)
{
    g_string_append_len(g_string_truncate(text, 0), data, (gssize)size);
    return g_utf8_validate_len(data, size, NULL);
}

static bool start_value(Reader *reader, Kind kind, const char *data, size_t size)
{
    if (reader->depth == 0)
        return kind == OBJECT;
    if (reader->depth == 1)
        start_section(reader, kind);
    if (!reader->entry_depth || reader->depth < reader->entry_depth)
        return true;
    Field *field = &reader->fields[reader->key];
    if (reader->depth == reader->entry_depth) {
        start_entry(reader, size);
    } else if (reader->key != OTHER_KEY && reader->depth == reader->entry_depth + 1) {
        *field = (Field){.kind = kind, .text = field->text};
        return set_text(field->text, data, size);
    } else if (field->kind == OBJECT && reader->depth == reader->entry_depth + 2 &&
               kind != ABSENT) {
        if (!set_text(reader->digest, data, size))
            return false;
        pw_hashes_add(&field->hashes, reader->algorithm->str,
                      kind == STRING ? reader->digest->str : NULL);
    }
    return true;
}

static bool end_value(Reader *reader)
{
    if (reader->entry_depth && reader->depth == reader->entry_depth)
        reader->has_failed = !add_entry(reader);
    return !reader->has_failed;
}

static int on_scalar(Reader *reader, Kind kind, const void *data, size_t size)
{
    return start_value(reader, kind, data, size) && end_value(reader);
}

static int on_null(void *reader)
{
    return on_scalar(reader, ABSENT, "", 0);
}

static int on_boolean(void *reader, int value)
{
    return on_scalar(reader, value ? IS_TRUE : IS_FALSE, "", 0);
}

static int on_number(void *reader, const char *text, size_t size)
{
    return on_scalar(reader, NUMBER, text, size);
}

static int on_string(void *reader, const unsigned char *text, size_t size)
{
    return on_scalar(reader, STRING, text, size);
}

static int on_open(Reader *reader, Kind kind)
{
    bool is_sound = start_value(reader, kind, "", 0);
    reader->depth++;
    return is_sound;
}

static int on_object(void *reader)
{
    return on_open(reader, OBJECT);
}

static int on_array(void *reader)
{
    return on_open(reader, ARRAY);
}

static int on_close(void *data)
{
    Reader *reader = data;
    reader->depth--;
    return end_value(reader);
}

static Key find_key(const char *name, size_t size)
{
    Key key = 0;
    while (key < OTHER_KEY &&
           (strlen(key_names[key]) != size || memcmp(key_names[key], name, size) != 0))
        key++;
    return key;
}

static int on_key(void *data, const unsigned char *bytes, size_t size)
{
    Reader *reader = data;
    const char *name = (const char *)bytes;
    if (reader->depth == 1)
        reader->section = find_key(name, size);
    else if (reader->entry_depth && reader->depth == reader->entry_depth + 1)
        reader->key = find_key(name, size);
    else if (reader->entry_depth && reader->depth == reader->entry_depth + 2 &&
             reader->fields[reader->key].kind == OBJECT)
        return set_text(reader->algorithm, name, size);
    return true;
}

static bool parse(Reader *reader, const char *data, size_t size)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    g_auto(yajl_handle) parser = reader->parser = yajl_alloc(&callbacks, NULL, reader);
    /* set_text() checks the strings that we keep. */
    yajl_config(parser, yajl_dont_validate_strings, 1);
    if (yajl_parse(parser, (const unsigned char *)data, size) != yajl_status_ok)
        return !reader->has_failed && pw_fail(reader->error, PW_ERROR_INVALID,
                                              "the page is not the JSON of an index, at byte %zu",
                                              yajl_get_bytes_consumed(parser));
    if (yajl_complete_parse(parser) != yajl_status_ok)
        return !reader->has_failed &&
               pw_fail(reader->error, PW_ERROR_INVALID, "the page is cut short");
    return reader->has_list || pw_fail(reader->error, PW_ERROR_INVALID,
                                       "the page is not a package index: it has no list of files");
}

bool pw_json_page_read(PwListing *listing, const char *data, size_t size, GError **error)
{
    g_autoptr(GString) algorithm = g_string_new(NULL);
    g_autoptr(GString) digest = g_string_new(NULL);
    Reader reader = {.listing = listing, .error = error, .algorithm = algorithm, .digest = digest};
    for (Key key = 0; key < OTHER_KEY; key++)
        reader.fields[key].text = g_string_new(NULL);
    bool is_read = parse(&reader, data, size);
    for (Key key = 0; key < OTHER_KEY; key++)
        g_string_free(reader.fields[key].text, true);
    return is_read;
}
