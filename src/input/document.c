#include "input/document.h"

#include "base/toml.h"
#include "pep/scan.h"

void pw_document_clear(PwDocument *document)
{
    json_decref(document->root);
    g_clear_pointer(&document->lines, g_hash_table_unref);
    g_clear_error(&document->error);
}

typedef struct {
    const char *at;
    unsigned line;
} Cursor;

/* Moves to the next `"key": {`, if there is one. */
static void find_member(Cursor *cursor, const char *key)
{
    g_autofree char *quoted = g_strconcat("\"", key, "\"", NULL);
    for (const char *at = cursor->at; (at = strstr(at, quoted));) {
        const char *start = at;
        at += strlen(quoted);
        pw_scan_spaces(&at);
        bool is_key = pw_scan_char(&at, ':');
        pw_scan_spaces(&at);
        if (!is_key || *at != '{')
            continue;
        for (; cursor->at < start; cursor->at++)
            cursor->line += *cursor->at == '\n';
        cursor->at++;
        return;
    }
    cursor->at += strlen(cursor->at);
}

/* jansson keeps no lines, but it keeps the order of the members. */
static void note_json_lines(PwDocument *document, json_t *object, Cursor *cursor, unsigned levels)
{
    PW_FOREACH_KEY(key, object) {
        json_t *member = json_object_get(object, key);
        if (!json_is_object(member))
            continue;
        find_member(cursor, key);
        g_hash_table_insert(document->lines, member, GUINT_TO_POINTER(cursor->line));
        if (levels > 1)
            note_json_lines(document, member, cursor, levels - 1);
    }
}

static bool parse_json(PwDocument *document, const char *text)
{
    json_error_t failure;
    document->root = json_loads(text, JSON_REJECT_DUPLICATES, &failure);
    if (!document->root) {
        g_autofree char *reason = g_strndup(failure.text, strcspn(failure.text, "\""));
        return pw_fail(&document->error, PW_ERROR_INVALID, "%s:%d: this is not valid JSON: %s",
                       document->list->name, MAX(failure.line, 1), reason);
    }
    note_json_lines(document, document->root, &(Cursor){text, 1}, 2);
    return true;
}

bool pw_document_parse(PwDocument *document, const char *text, bool is_json)
{
    document->lines = g_hash_table_new(NULL, NULL);
    if (is_json)
        return parse_json(document, text);
    document->root = pw_toml_parse(text, document->list->name, document->lines, &document->error);
    return document->root != NULL;
}

char *pw_document_place(const PwDocument *document, const json_t *value)
{
    unsigned line = GPOINTER_TO_UINT(g_hash_table_lookup(document->lines, value));
    return g_strdup_printf("%s:%u", document->list->name, MAX(line, 1));
}

bool pw_document_fail(PwDocument *document, const json_t *value, const char *format, ...)
{
    if (document->error)
        return false;
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *place = pw_document_place(document, value);
    return pw_fail(&document->error, PW_ERROR_INVALID, "%s: %s", place, text);
}

void pw_document_report(PwDocument *document, const json_t *value, PwProblemCode code,
                        const char *subject, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *place = pw_document_place(document, value);
    pw_problems_add(document->list->problems, code, NULL, subject, "%s: %s", place, text);
}

static const char *const type_names[] = {
    [JSON_OBJECT] = "a table", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string"};

static json_t *member_of_type(PwDocument *document, const json_t *table, const char *key,
                              json_type type)
{
    json_t *member = json_object_get(table, key);
    if (!member || json_typeof(member) == type)
        return member;
    pw_document_fail(document, g_hash_table_contains(document->lines, member) ? member : table,
                     "'%.100s' must be %s", key, type_names[type]);
    return NULL;
}

const char *pw_document_text(PwDocument *document, const json_t *table, const char *key)
{
    return json_string_value(member_of_type(document, table, key, JSON_STRING));
}

json_t *pw_document_table(PwDocument *document, const json_t *table, const char *key)
{
    return member_of_type(document, table, key, JSON_OBJECT);
}

json_t *pw_document_array(PwDocument *document, const json_t *table, const char *key,
                          json_type items)
{
    json_t *array = member_of_type(document, table, key, JSON_ARRAY);
    PW_FOREACH_ITEM(item, array)
        if (json_typeof(item) != items) {
            pw_document_fail(document,
                             g_hash_table_contains(document->lines, array) ? array : table,
                             "each item of '%.100s' must be %s", key, type_names[items]);
            return NULL;
        }
    return array;
}

const char *pw_document_required(PwDocument *document, const json_t *table, const char *key)
{
    const char *text = pw_document_text(document, table, key);
    if (!text)
        pw_document_fail(document, table, "'%s' is missing", key);
    return text;
}
