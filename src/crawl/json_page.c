/* jansson's tree of a whole page can take fifty times its size. So we walk the outer object and
 * the array of files ourselves, and give jansson one entry at a time. */
#include "crawl/json_page.h"

#include "base/json.h"

#define LARGEST_ENTRY (1024 * 1024)
#define MOST_ENTRIES 1000000
#define EXACT_IN_A_DOUBLE 9e15

typedef struct {
    PwListing *listing;
    const char *start, *at, *end;
    unsigned entries;
    bool has_files;
} Reader;

typedef bool (*ItemFunc)(Reader *reader, GError **error);

static bool fail_syntax(const Reader *reader, GError **error)
{
    if (reader->at == reader->end)
        return pw_fail(error, PW_ERROR_INVALID, "the page is cut short");
    return pw_fail(error, PW_ERROR_INVALID, "the page is not the JSON of an index, at byte %td",
                   reader->at - reader->start);
}

/* The next character that is no space, or EOF. */
static int peek(Reader *reader)
{
    while (reader->at < reader->end && g_ascii_isspace(*reader->at))
        reader->at++;
    return reader->at < reader->end ? (unsigned char)*reader->at : EOF;
}

static bool take(Reader *reader, char wanted)
{
    bool found = peek(reader) == wanted;
    reader->at += found;
    return found;
}

/* Moves to the punctuation after a value or a key. Only quotes and brackets are looked at. */
static bool skip_value(Reader *reader, GError **error)
{
    size_t depth = 0;
    bool quoted = false, escaped = false;
    for (; reader->at < reader->end; reader->at++) {
        char c = *reader->at;
        if (quoted) {
            quoted = escaped || c != '"';
            escaped = !escaped && c == '\\';
        } else if (c == '"') {
            quoted = true;
        } else if (c == '{' || c == '[') {
            depth++;
        } else if (depth == 0 && (c == '}' || c == ']' || c == ',' || c == ':')) {
            return true;
        } else if (c == '}' || c == ']') {
            depth--;
        }
    }
    return fail_syntax(reader, error);
}

static json_t *load_value(Reader *reader, GError **error)
{
    const char *start = reader->at;
    if (!skip_value(reader, error))
        return NULL;
    size_t size = (size_t)(reader->at - start);
    if (size > LARGEST_ENTRY || ++reader->entries > MOST_ENTRIES) {
        pw_fail(error, PW_ERROR_INVALID, "the page is past the limit of %d entries of 1 MiB each",
                MOST_ENTRIES);
        return NULL;
    }
    json_t *value = json_loadb(start, size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    if (!value) {
        reader->at = start;
        fail_syntax(reader, error);
    }
    return value;
}

static bool read_items(Reader *reader, const char *brackets, ItemFunc read_item, GError **error)
{
    if (!take(reader, brackets[0]))
        return fail_syntax(reader, error);
    if (take(reader, brackets[1]))
        return true;
    do {
        if (!read_item(reader, error))
            return false;
    } while (take(reader, ','));
    return take(reader, brackets[1]) || fail_syntax(reader, error);
}

static void read_hashes(PwHashes *hashes, json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!json_is_null(json_object_iter_value(at)))
            pw_hashes_add(hashes, json_object_iter_key(at),
                          json_string_value(json_object_iter_value(at)));
}

static const char *yank_reason(const json_t *yanked)
{
    if (json_string_length(yanked) > 0)
        return json_string_value(yanked);
    return json_is_true(yanked) || json_number_value(yanked) != 0 ? "" : NULL;
}

static gint64 file_size(const json_t *size)
{
    double bytes = json_is_number(size) ? json_number_value(size) : -1;
    return bytes >= 0 && bytes < EXACT_IN_A_DOUBLE ? (gint64)bytes : -1;
}

static json_t *metadata_offer(const json_t *entry)
{
    static const char *const names[] = {"core-metadata", "dist-info-metadata",
                                        "data-dist-info-metadata"};
    json_t *offer = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(names) && (!offer || json_is_null(offer)); i++)
        offer = json_object_get(entry, names[i]);
    return offer;
}

static bool read_file(Reader *reader, GError **error)
{
    g_autoptr(json_t) entry = load_value(reader, error);
    if (!entry)
        return false;
    json_t *metadata = metadata_offer(entry);
    PwRawLink link = {
        .filename = pw_json_get_text(entry, "filename"),
        .href = pw_json_get_text(entry, "url"),
        .requires_python = pw_json_get_text(entry, "requires-python"),
        .upload_time = pw_json_get_text(entry, "upload-time"),
        .yanked = yank_reason(json_object_get(entry, "yanked")),
        .size = file_size(json_object_get(entry, "size")),
        .offers_metadata = json_is_true(metadata) || json_is_object(metadata),
    };
    if (!link.href) {
        pw_listing_warn(reader->listing, "refused an entry that has no url");
        return true;
    }
    read_hashes(&link.hashes, json_object_get(entry, "hashes"));
    read_hashes(&link.metadata_hashes, metadata);
    return pw_listing_add(reader->listing, &link, error);
}

static bool read_project(Reader *reader, GError **error)
{
    g_autoptr(json_t) entry = load_value(reader, error);
    if (entry)
        pw_listing_add_project(reader->listing, pw_json_get_text(entry, "name"));
    return entry != NULL;
}

static bool read_meta(Reader *reader, GError **error)
{
    g_autoptr(json_t) meta = load_value(reader, error);
    pw_listing_set_status(reader->listing, pw_json_get_text(meta, "project-status"),
                          pw_json_get_text(meta, "project-status-reason"));
    return meta &&
           pw_listing_check_version(reader->listing, pw_json_get_text(meta, "api-version"), error);
}

static bool read_status(Reader *reader, GError **error)
{
    g_autoptr(json_t) status = load_value(reader, error);
    pw_listing_set_status(reader->listing, pw_json_get_text(status, "status"),
                          pw_json_get_text(status, "reason"));
    return status != NULL;
}

static bool read_member(Reader *reader, GError **error)
{
    g_autoptr(json_t) key = load_value(reader, error);
    if (!key)
        return false;
    if (!json_is_string(key) || !take(reader, ':'))
        return fail_syntax(reader, error);
    const char *name = json_string_value(key);
    if (g_str_equal(name, "files") && peek(reader) == '[') {
        reader->has_files = true;
        return read_items(reader, "[]", read_file, error);
    }
    if (g_str_equal(name, "projects") && pw_listing_wants_projects(reader->listing)) {
        reader->has_files = true;
        return read_items(reader, "[]", read_project, error);
    }
    if (g_str_equal(name, "meta"))
        return read_meta(reader, error);
    if (g_str_equal(name, "project-status"))
        return read_status(reader, error);
    return skip_value(reader, error);
}

bool pw_json_page_read(PwListing *listing, const char *data, size_t size, GError **error)
{
    Reader reader = {.listing = listing, .start = data, .at = data, .end = data + size};
    if (!read_items(&reader, "{}", read_member, error))
        return false;
    if (peek(&reader) != EOF)
        return fail_syntax(&reader, error);
    return reader.has_files || pw_fail(error, PW_ERROR_INVALID,
                                       "the page is not a package index: it has no list of files");
}
