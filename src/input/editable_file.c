#include "input/editable_file.h"

#include "base/fs.h"
#include "base/replacement.h"
#include "input/lines.h"
#include "input/pin_requirement.h"
#include "input/pin_text.h"
#include "input/pins.h"
#include "pep/name.h"

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-"
#define BLANKS " \t\f"

/* A line and those that "\" joins to it, as the reader of pins sees them, less the comment. */
typedef struct {
    GString *text;
    GArray *offsets;     /* size_t: where each byte of `text` is in the file */
    size_t first_length; /* of the part that comes from the first line */
} Line;

/* Where a pin stands in a Line's text. */
typedef struct {
    const char *version, *version_end;
    GPtrArray *hashes; /* the start of each */
} Spelling;

static void clear_line(Line *line)
{
    g_string_free(line->text, true);
    g_array_unref(line->offsets);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Line, clear_line)

static void clear_spelling(Spelling *spelling)
{
    g_ptr_array_unref(spelling->hashes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spelling, clear_spelling)

PwEditableFile *pw_editable_file_read(const char *path, GError **error)
{
    g_autoptr(GBytes) original = pw_fs_read(path, PW_PINS_MAX_SIZE, error);
    g_autofree char *valid = original ? pw_lines_clean(original, path, error) : NULL;
    if (!valid)
        return NULL;
    size_t size;
    const char *text = g_bytes_get_data(original, &size);
    GArray *starts = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i <= size; i++)
        if (i == 0 || i == size || text[i - 1] == '\n' || (text[i - 1] == '\r' && text[i] != '\n'))
            g_array_append_val(starts, i);
    PwEditableFile file = {g_strdup(path), g_steal_pointer(&original), starts, pw_edits_new()};
    return g_memdup2(&file, sizeof file);
}

void pw_editable_file_free(PwEditableFile *file)
{
    g_free(file->path);
    g_bytes_unref(file->original);
    g_array_unref(file->line_starts);
    g_array_unref(file->edits);
    g_free(file);
}

/* Names, versions and hashes are ASCII, so one byte can stand for any other character. */
static char plain_character(const char *at)
{
    if (!(*at & 0x80))
        return *at;
    gunichar c = g_utf8_get_char(at);
    return (char)(g_unichar_isspace(c) ? ' ' : g_unichar_iszerowidth(c) ? '\0' : '?');
}

/* Returns whether the next line continues this one. */
static bool append_line(Line *line, const PwEditableFile *file, unsigned number)
{
    const char *bytes = g_bytes_get_data(file->original, NULL);
    const size_t *start = &g_array_index(file->line_starts, size_t, number - 1);
    size_t before = line->text->len, length = before;
    for (const char *at = bytes + start[0]; at < bytes + start[1]; at = g_utf8_next_char(at)) {
        char c = plain_character(at);
        size_t offset = (size_t)(at - bytes);
        if (!c)
            continue;
        g_string_append_c(line->text, c);
        g_array_append_val(line->offsets, offset);
        length = g_ascii_isspace(c) ? length : line->text->len;
    }
    const char *added = line->text->str + before;
    bool is_comment = added[strspn(added, BLANKS)] == '#';
    bool continues = !is_comment && length > before && line->text->str[length - 1] == '\\';
    length = is_comment ? before : length - continues;
    g_string_truncate(line->text, length);
    g_array_set_size(line->offsets, (unsigned)length);
    return continues;
}

static Line read_line(const PwEditableFile *file, unsigned first)
{
    Line line = {g_string_new(NULL), g_array_new(false, false, sizeof(size_t)), 0};
    bool continues = first > 0;
    for (unsigned number = first; continues && number < file->line_starts->len; number++) {
        continues = append_line(&line, file, number);
        line.first_length = number == first ? line.text->len : line.first_length;
    }
    const char *comment = pw_pin_text_comment(line.text->str);
    if (comment)
        g_string_truncate(line.text, (size_t)(comment - line.text->str));
    return line;
}

static size_t start_in_file(const Line *line, const char *start)
{
    return g_array_index(line->offsets, size_t, start - line->text->str);
}

static size_t end_in_file(const Line *line, const char *end)
{
    return start_in_file(line, end - 1) + 1;
}

static const char *marker_of(const PwPin *pin)
{
    return pin->requirement->marker ? pw_marker_text(pin->requirement->marker) : "";
}

/* Whether the text at `start` is the pin's requirement, with its marker. */
static bool is_requirement(const PwEditableFile *file, const char *start, const char *end,
                           char quote, const PwPin *pin)
{
    g_autofree char *text = g_strndup(start, (size_t)(end - start));
    *pw_pin_text_options(text) = '\0';
    char *close = quote ? strchr(text, quote) : NULL;
    while (close && close > text && close[-1] == '\\')
        close = strchr(close + 1, quote);
    if (close)
        *close = '\0';
    g_autoptr(GString) unescaped = g_string_new(text);
    g_string_replace(unescaped, "\\\"", "\"", 0);
    size_t room = PW_PINS_MAX_SIZE;
    g_autofree char *expanded = pw_pin_text_expand(unescaped->str, &room);
    g_autoptr(PwPin) found = expanded ? pw_pin_requirement_parse(expanded, pin->place, NULL) : NULL;
    if (!found || !g_str_equal(found->requirement->text, pin->requirement->text))
        return false;
    const char *written = marker_of(found), *read = marker_of(pin);
    /* The reader of a pyproject.toml adds conditions of its own, such as requires-python. */
    return g_str_has_suffix(file->path, ".toml") ? strstr(read, written) != NULL
                                                 : g_str_equal(read, written);
}

static bool find_version(const char *start, const char *end, const PwPin *pin, Spelling *spelling)
{
    const PwVersion *exact = pw_specifier_exact(pin->requirement->specifier);
    for (const char *at = start; at < end && *at != ';'; at++) {
        if (at[0] != '=' || at[1] != '=')
            continue;
        spelling->version = spelling->version_end = at + strspn(at, "=" BLANKS);
        g_autoptr(PwVersion) version = pw_version_scan(&spelling->version_end);
        char next = *spelling->version_end;
        if (version && pw_version_compare(version, exact) == 0 && next != '.' && next != '$')
            return true;
    }
    return false;
}

static bool find_hashes(const char *at, const char *end, const PwPin *pin, Spelling *spelling)
{
    g_ptr_array_set_size(spelling->hashes, 0);
    for (char **hash = pin->hashes; hash && *hash; hash++) {
        at = strcasestr(at, *hash);
        if (!at || at >= end)
            return false;
        g_ptr_array_add(spelling->hashes, (char *)at);
        at += strlen(*hash);
    }
    return true;
}

/* The edits of a pin are added together, so only the latest ones can be in its line. */
static bool is_edited(const PwEditableFile *file, const Line *line, const char *version)
{
    for (unsigned i = file->edits->len; i-- > 0;) {
        size_t start = g_array_index(file->edits, PwEdit, i).start;
        if (start == start_in_file(line, version))
            return true;
        if (start < start_in_file(line, line->text->str))
            break;
    }
    return false;
}

static bool find_pin(const PwEditableFile *file, const Line *line, const PwPin *pin,
                     Spelling *spelling)
{
    const char *text = line->text->str, *last = text + MIN(line->first_length, line->text->len);
    const char *separators = pw_pin_requirement_owns_bars(text) ? "" : "|";
    char before = '|'; /* the last sign that is not blank */
    for (const char *at = text; at < last;) {
        size_t length = strspn(at, NAME_CHARACTERS);
        g_autofree char *word = g_strndup(at, length);
        g_autofree char *project =
            length && strchr("|\"'", before) ? pw_name_normalize(word) : NULL;
        if (g_strcmp0(project, pin->requirement->project) == 0) {
            const char *end = at + strcspn(at, separators);
            if (is_requirement(file, at, end, (char)(before == '|' ? '\0' : before), pin) &&
                find_version(at, end, pin, spelling) && !is_edited(file, line, spelling->version) &&
                find_hashes(spelling->version_end, end, pin, spelling))
                return true;
        }
        before = g_ascii_isspace(*at) ? before : *at;
        at += MAX(length, 1);
    }
    return false;
}

bool pw_editable_file_has_pin(const PwEditableFile *file, unsigned number, const PwPin *pin)
{
    g_auto(Line) line = read_line(file, number);
    g_auto(Spelling) spelling = {.hashes = g_ptr_array_new()};
    return find_pin(file, &line, pin, &spelling);
}

/* The whole option around a hash, with the blanks and line breaks that lead to it. */
static PwEdit option_around(const Line *line, const char *hash, const char *hash_end)
{
    const char *text = line->text->str;
    const char *start = g_strrstr_len(text, hash - text, "--");
    bool is_quoted = (*hash_end == '"' || *hash_end == '\'') && hash[-1] == *hash_end;
    while (g_ascii_isspace(start[-1]))
        start--;
    return (PwEdit){end_in_file(line, start), end_in_file(line, hash_end + is_quoted), NULL};
}

/* Further hashes are laid out as the last one was. */
static void replace_hashes(PwEditableFile *file, const Line *line, const PwPin *pin,
                           const GPtrArray *places, const GPtrArray *hashes)
{
    const char *bytes = g_bytes_get_data(file->original, NULL);
    for (unsigned i = 0; i < places->len; i++) {
        const char *old = g_ptr_array_index(places, i), *old_end = old + strlen(pin->hashes[i]);
        PwEdit option = option_around(line, old, old_end);
        if (i >= hashes->len) {
            pw_edits_add(file->edits, option.start, option.end, g_strdup(""));
            continue;
        }
        size_t start = start_in_file(line, old), end = end_in_file(line, old_end);
        GString *text = g_string_new(g_ptr_array_index(hashes, i));
        for (unsigned next = i + 1; i + 1 == places->len && next < hashes->len; next++) {
            g_string_append_len(text, bytes + end, (gssize)(option.end - end));
            g_string_append_len(text, bytes + option.start, (gssize)(start - option.start));
            g_string_append(text, g_ptr_array_index(hashes, next));
        }
        pw_edits_add(file->edits, start, end, g_string_free(text, false));
    }
}

bool pw_editable_file_move_pin(PwEditableFile *file, unsigned number, const PwPin *pin,
                               const char *version, const GPtrArray *hashes)
{
    g_auto(Line) line = read_line(file, number);
    g_auto(Spelling) spelling = {.hashes = g_ptr_array_new()};
    if (!find_pin(file, &line, pin, &spelling))
        return false;
    pw_edits_add(file->edits, start_in_file(&line, spelling.version),
                 end_in_file(&line, spelling.version_end), g_strdup(version));
    replace_hashes(file, &line, pin, spelling.hashes, hashes);
    return true;
}

static bool check_unchanged(const PwEditableFile *file, GError **error)
{
    g_autoptr(GBytes) now = pw_fs_read(file->path, PW_PINS_MAX_SIZE, error);
    return now &&
           (g_bytes_equal(now, file->original) ||
            pw_fail(error, PW_ERROR_FAILED,
                    "%s was changed while bump ran, so no pin is moved\nrun it again", file->path));
}

bool pw_editable_files_save(const GPtrArray *files, GError **error)
{
    g_autoptr(PwReplacements) replacements = pw_replacements_new();
    PW_FOREACH(const PwEditableFile, file, files) {
        g_autoptr(GString) text = pw_edits_apply(file->edits, file->original);
        if (file->edits->len && !pw_replacements_add(replacements, file->path, text, error))
            return false;
    }
    PW_FOREACH(const PwEditableFile, file, files)
        if (!check_unchanged(file, error))
            return false;
    return pw_replacements_commit(replacements, error);
}
