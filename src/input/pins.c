#include "input/pins.h"

#include "base/fs.h"
#include "input/block_pattern.h"
#include "input/lines.h"
#include "input/location.h"
#include "input/pin_formats.h"
#include "input/pin_options.h"
#include "input/pin_requirement.h"
#include "input/pin_text.h"
#include "input/pin_url.h"

typedef struct {
    PwPinList *list;
    PwPinsLoad *load;
    const char *directory;
    GHashTable *seen;           /* "r" or "c", then the path, of each file that was read */
    size_t room;                /* the bytes that are left of the limit */
    const PwConfig *mirror;     /* or NULL */
    const PwIndexConfig *index; /* or NULL */
    bool is_block_list;
} Reader;

typedef struct Source {
    Reader *reader;
    const struct Source *parent; /* the file that includes this one, or NULL */
    unsigned depth;
    const char *path, *name;
    bool constrains;
} Source;

/* What stands on a line by itself, or between two "|". */
typedef struct {
    const Source *source;
    const char *place;
    const char *text;    /* as written */
    const char *comment; /* or NULL */
} Part;

static bool read_file(const Source *source, GError **error);

static char *shown_name(const char *path, const char *directory)
{
    size_t length = directory ? strlen(directory) : 0;
    bool below = length > 0 && g_str_has_prefix(path, directory) && path[length] == '/';
    return g_strdup(below ? path + length + 1 : path);
}

static void report(const Part *part, PwProblemCode code, const char *subject, const char *message)
{
    pw_problems_add(part->source->reader->list->problems, code, NULL, NULL, "%s: %s%s", part->place,
                    subject, message);
}

/* Keeps what is not a pin for `port`, which prints it. */
static void keep_text(const Source *source, const char *text, const char *comment)
{
    if (source->constrains)
        return;
    g_autofree char *line = g_strconcat(text, *text && comment ? "  " : "", comment, NULL);
    g_autofree char *shown = pw_pin_text_redact(line);
    pw_pin_list_add_line(source->reader->list, NULL, shown);
}

static char *included_path(const Source *source, const char *target, GError **error)
{
    g_autofree char *local = pw_location_is_file_url(target)
                                 ? g_filename_from_uri(target, NULL, NULL)
                                 : g_strdup(target);
    if (!local || strstr(local, "://")) {
        pw_fail(error, PW_ERROR_INVALID,
                "a list at a URL is not fetched; download it, and give its path");
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(source->path);
    return g_canonicalize_filename(local, folder);
}

static bool check_nesting(const Source *source, GError **error)
{
    for (const Source *above = source->parent; above; above = above->parent)
        if (g_str_equal(above->path, source->path))
            return pw_fail(error, PW_ERROR_INVALID, "%s includes itself, in a cycle", source->name);
    if (source->depth > PW_PINS_MAX_DEPTH)
        return pw_fail(error, PW_ERROR_INVALID, "-r and -c nest deeper than the limit of %d",
                       PW_PINS_MAX_DEPTH);
    return g_hash_table_size(source->reader->seen) < PW_PINS_MAX_FILES ||
           pw_fail(error, PW_ERROR_INVALID, "the list includes more than the limit of %d files",
                   PW_PINS_MAX_FILES);
}

/* A file that comes a second time adds nothing, so it is read once. */
static bool include(const Source *parent, const char *target, bool constrains, GError **error)
{
    g_autofree char *path = included_path(parent, target, error);
    if (!path)
        return false;
    Reader *reader = parent->reader;
    g_autofree char *name = shown_name(path, reader->directory);
    const Source source = {reader, parent, parent->depth + 1, path, name, constrains};
    return check_nesting(&source, error) &&
           (!g_hash_table_add(reader->seen, g_strconcat(constrains ? "c" : "r", path, NULL)) ||
            read_file(&source, error));
}

static bool is_local(const char *target)
{
    return !strchr(target, ':') || pw_location_is_file_url(target);
}

static bool apply_option(const Part *part, const PwPinOption *option, GError **error)
{
    switch (option->kind) {
    case PW_PIN_OPTION_REQUIREMENT:
    case PW_PIN_OPTION_CONSTRAINT:
        return include(part->source, option->value, option->kind == PW_PIN_OPTION_CONSTRAINT,
                       error);
    case PW_PIN_OPTION_EDITABLE:
        if (!is_local(option->value))
            return pw_fail(error, PW_ERROR_INVALID,
                           "an editable install (-e) from a URL cannot be mirrored\n"
                           "build a wheel, and publish it with `pinwheel add`");
        report(part, PW_PROBLEM_IGNORED_OPTION, "-e",
               " is ignored: a local project is not mirrored, and what it needs must be listed");
        break;
    case PW_PIN_OPTION_PRE:
        part->source->reader->list->prereleases = true;
        break;
    case PW_PIN_OPTION_HASH:
        report(part, PW_PROBLEM_IGNORED_OPTION, option->name,
               " is ignored without a requirement; does the line above lack its final \\?");
        break;
    case PW_PIN_OPTION_SOURCE:
        report(part, PW_PROBLEM_IGNORED_OPTION, option->name,
               " is ignored; upstreams are set in the config\n"
               "pip still obeys that line when it installs from this file, and may pass the mirror "
               "by");
        break;
    case PW_PIN_OPTION_INSTALLER:
        report(part, PW_PROBLEM_IGNORED_OPTION, option->name, " is ignored; it is for installers");
        break;
    }
    return true;
}

static bool read_option_line(const Part *part, const GArray *options, GError **error)
{
    bool replaced = false; /* by the lines that it includes */
    PW_FOREACH_VALUE(const PwPinOption, option, options) {
        if (!apply_option(part, option, error))
            return false;
        replaced = replaced || option->kind == PW_PIN_OPTION_REQUIREMENT;
    }
    if (!replaced || part->comment)
        keep_text(part->source, replaced ? "" : part->text, part->comment);
    return true;
}

static char **take_hashes(const Part *part, GArray *options)
{
    char **hashes = NULL;
    for (unsigned i = 0, count = 0; i < options->len; i++) {
        PwPinOption *option = &g_array_index(options, PwPinOption, i);
        if (option->kind != PW_PIN_OPTION_HASH) {
            report(part, PW_PROBLEM_IGNORED_OPTION, option->name,
                   " is ignored after a requirement");
            continue;
        }
        hashes = hashes ? hashes : g_new0(char *, options->len + 1);
        hashes[count++] = g_steal_pointer(&option->value);
    }
    return hashes;
}

static bool has_sha256(char **hashes)
{
    while (*hashes && !g_str_has_prefix(*hashes, "sha256:"))
        hashes++;
    return *hashes != NULL;
}

static bool read_pin(const Part *part, const char *requirement, GArray *options, GError **error)
{
    bool is_pattern = part->source->reader->is_block_list && pw_block_pattern_is_in(requirement);
    g_autoptr(PwPin) pin = is_pattern
                               ? pw_block_pattern_parse(requirement, part->place, error)
                               : pw_pin_requirement_parse_for(requirement, part->place,
                                                              part->source->reader->mirror, error);
    if (!pin)
        return false;
    bool constrains = part->source->constrains;
    if (constrains && pin->requirement->extras[0])
        return pw_fail(error, PW_ERROR_INVALID, "a constraint cannot have extras: %s",
                       pin->requirement->text);
    if (constrains && pin->files)
        return pw_fail(error, PW_ERROR_INVALID, "a constraint cannot have a URL; make it a pin");
    pin->hashes = take_hashes(part, options);
    if (part->source->reader->is_block_list && pin->hashes && !has_sha256(pin->hashes))
        return pw_fail(error, PW_ERROR_INVALID,
                       "published files are known by their sha256, so this would block nothing\n"
                       "give that hash, or none");
    if (pin->files && !pw_pin_url_take_hashes(pin, error))
        return false;
    pin->comment = part->comment ? pw_pin_text_redact(part->comment) : NULL;
    PwPinList *list = part->source->reader->list;
    if (!constrains)
        pw_pin_list_add_line(list, pin, NULL);
    g_ptr_array_add(constrains ? list->constraints : list->pins, g_steal_pointer(&pin));
    return true;
}

static bool fail_too_large(const char *subject, int limit, GError **error)
{
    return pw_fail(error, PW_ERROR_INVALID, "%s makes the pin list larger than the limit of %d MiB",
                   subject, limit >> 20);
}

static bool read_part(const Part *part, GError **error)
{
    g_autofree char *text = pw_pin_text_expand(part->text, &part->source->reader->room);
    if (!text)
        return fail_too_large("a ${VARIABLE}", PW_PINS_MAX_SIZE, error);
    char *options_text = pw_pin_text_options(g_strstrip(text));
    g_autoptr(GArray) options = pw_pin_options_parse(options_text, error);
    if (!options)
        return false;
    *options_text = '\0';
    return *text ? read_pin(part, pw_pin_text_trim(text), options, error)
                 : read_option_line(part, options, error);
}

static void read_part_alone(const Source *source, unsigned line, const char *text,
                            const char *comment)
{
    g_autofree char *place = g_strdup_printf("%s:%u", source->name, line);
    const Part part = {source, place, text, comment};
    g_autoptr(GError) error = NULL;
    if (read_part(&part, &error))
        return;
    report(&part, PW_PROBLEM_BAD_PIN, "", error->message);
    keep_text(source, text, comment);
}

/* pip joins lines before it looks for comments, which can lose a pin without a word. */
static void warn_if_swallowed(const Source *source, const PwPinCursor *cursor, const char *comment)
{
    unsigned line = pw_pin_cursor_line(cursor, comment);
    unsigned joint = line - cursor->number;
    if (joint == cursor->joints->len)
        return;
    const char *next = cursor->text->str + g_array_index(cursor->joints, size_t, joint);
    next += strspn(next, " \t");
    if (*next && *next != '#')
        pw_problems_add(source->reader->list->problems, PW_PROBLEM_CONTINUED_COMMENT, NULL, NULL,
                        "%s:%u: the \\ after this comment makes the next line part of it",
                        source->name, line);
}

static char *cut_comment(const Source *source, PwPinCursor *cursor)
{
    char *start = pw_pin_text_comment(cursor->text->str);
    if (!start)
        return NULL;
    warn_if_swallowed(source, cursor, start);
    char *comment = g_strchomp(g_strdup(start));
    *start = '\0';
    return comment;
}

static void read_line(const Source *source, PwPinCursor *cursor)
{
    g_autofree char *comment = cut_comment(source, cursor);
    char *rest = pw_pin_text_trim(cursor->text->str);
    const char *separators = pw_pin_requirement_owns_bars(rest) ? "" : "|";
    rest += strspn(rest, "| \t");
    if (!*rest)
        keep_text(source, "", comment);
    while (rest && *rest) {
        const char *text = pw_pin_text_trim(strsep(&rest, separators));
        if (rest)
            rest += strspn(rest, "| \t");
        if (*text)
            read_part_alone(source, pw_pin_cursor_line(cursor, text), text,
                            rest && *rest ? NULL : comment);
    }
}

static char *load_text(const Source *source, int limit, GError **error)
{
    Reader *reader = source->reader;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) content =
        reader->load(source->path, MIN(reader->room, (size_t)limit), &cause);
    if (content) {
        reader->room -= g_bytes_get_size(content);
        return pw_lines_clean(content, source->name, error);
    }
    if (pw_error_is(cause, PW_ERROR_INVALID)) {
        reader->room = 0; /* or each further file would be read as far as the limit again */
        fail_too_large(source->name, limit, error);
        return NULL;
    }
    g_autoptr(GString) message = g_string_new(cause->message);
    g_string_replace(message, source->path, source->name, 1);
    pw_fail(error, (PwErrorCode)cause->code, "%s", message->str);
    return NULL;
}

static bool read_file(const Source *source, GError **error)
{
    g_autofree char *text = load_text(source, PW_PINS_MAX_SIZE, error);
    if (!text || !pw_pin_format_check_requirements(source->name, text, error) ||
        !pw_pin_format_check_merged(source->name, text, error))
        return false;
    g_auto(PwPinCursor) cursor = pw_pin_cursor_start(text);
    while (pw_pin_cursor_next(&cursor))
        read_line(source, &cursor);
    return true;
}

static bool read_document(const Source *source, const PwPinFormat *format, GError **error)
{
    const Reader *reader = source->reader;
    reader->list->lock_tool = pw_pin_format_lock_tool(format);
    g_auto(PwDocument) document = {reader->list, reader->mirror, .index = reader->index};
    g_autofree char *text = load_text(source, PW_DOCUMENT_MAX_SIZE, error);
    return text && pw_pin_format_check_merged(source->name, text, error) &&
           pw_pin_format_read(format, &document, text, error);
}

/* `reader` comes with its `load` and `directory`, and perhaps its configs. */
static PwPinList *read_list(Reader reader, const char *path, const PwPinFormat *format)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *name = shown_name(absolute, reader.directory);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader.list = pw_pin_list_new(name);
    reader.seen = seen;
    reader.room = PW_PINS_MAX_SIZE;
    const Source source = {.reader = &reader, .path = absolute, .name = name};
    g_autoptr(GError) error = NULL;
    if (format ? !read_document(&source, format, &error) : !read_file(&source, &error))
        pw_problems_add(reader.list->problems, PW_PROBLEM_BAD_PIN, NULL, NULL, "%s",
                        error->message);
    return reader.list;
}

static PwPinList *warn_if_empty(PwPinList *list)
{
    if (list->pins->len == 0 && pw_problems_count(list->problems, PW_SEVERITY_ERROR, NULL) == 0)
        pw_problems_add(list->problems, PW_PROBLEM_EMPTY_PIN_LIST, NULL, NULL,
                        "%s is empty: it has no pins, and what is published stays", list->name);
    return list;
}

PwPinList *pw_pins_read_block_list(const char *path, const char *directory)
{
    return read_list((Reader){.load = pw_fs_read, .directory = directory, .is_block_list = true},
                     path, NULL);
}

PwPinList *pw_pins_read_for(PwPinsLoad *load, const char *path, const PwConfig *mirror,
                            const PwIndexConfig *index)
{
    Reader reader = {
        .load = load, .directory = mirror->directory, .mirror = mirror, .index = index};
    return warn_if_empty(read_list(reader, path, pw_pin_format_of(path)));
}
