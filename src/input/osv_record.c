#include "input/osv_record.h"

#include "base/json.h"
#include "base/text.h"
#include "input/json_trim.h"
#include "pep/name.h"

#define LONGEST_ID 100
#define LONGEST_SUMMARY 160 /* in characters */
#define SUMMARY_KEY "\"summary\""

static bool fail_field(GError **error, const char *field)
{
    return pw_fail(error, PW_ERROR_INVALID, "its `%s` is not as OSV's schema has it", field);
}

static bool is_id(const char *text)
{
    size_t length = text ? strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_.:") : 0;
    return length > 0 && length <= LONGEST_ID && !text[length];
}

static bool is_optional_array(const json_t *value)
{
    return !value || json_is_null(value) || json_is_array(value);
}

static char *read_aliases(const json_t *aliases)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(aliases); i++) {
        const char *alias = json_string_value(json_array_get(aliases, i));
        if (is_id(alias))
            g_string_append(g_string_append(text, text->len ? " " : ""), alias);
    }
    return g_string_free(text, false);
}

static char *read_summary(const json_t *record)
{
    const char *text = pw_json_get_text(record, "summary");
    text = text && *text ? text : pw_json_get_text(record, "details") ?: "";
    const char *end = text;
    for (unsigned i = 0; *end && i < LONGEST_SUMMARY; i++)
        end = g_utf8_next_char(end);
    g_autofree char *line = g_strndup(text, (size_t)(end - text));
    return g_strconcat(g_strstrip(g_strdelimit(line, "\t\r\n", ' ')), *end ? "…" : "", NULL);
}

/* Old releases have versions that PEP 440 rejects. No index of ours can have one of those. */
static char *read_versions(const json_t *versions, GError **error)
{
    g_autoptr(GString) keys = g_string_new(" ");
    for (size_t i = 0; i < json_array_size(versions); i++) {
        const char *text = json_string_value(json_array_get(versions, i));
        if (!text) {
            fail_field(error, "versions");
            return NULL;
        }
        g_autoptr(PwVersion) version = pw_version_parse(text, NULL);
        if (version) {
            pw_advisory_version_key(keys, version);
            g_string_append_c(keys, ' ');
        }
    }
    return g_string_free(g_steal_pointer(&keys), false);
}

static bool append_event(GString *range, const json_t *event)
{
    static const char *const names[] = {"introduced", "fixed", "last_affected"};
    static const char kinds[] = {PW_RANGE_INTRODUCED, PW_RANGE_FIXED, PW_RANGE_LAST_AFFECTED};
    size_t before = range->len;
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!json_object_get(event, names[i]))
            continue;
        g_autoptr(PwVersion) version =
            pw_version_parse(pw_json_get_text(event, names[i]) ?: "", NULL);
        if (!version)
            return false;
        g_string_append_c(g_string_append(range, range->len ? " " : ""), kinds[i]);
        g_string_append(range, pw_version_text(version));
    }
    return range->len > before || json_object_get(event, "limit");
}

static bool append_range(GString *ranges, const json_t *range)
{
    const char *type = pw_json_get_text(range, "type");
    if (!type || g_ascii_strcasecmp(type, "GIT") == 0)
        return type != NULL;
    const json_t *events = json_object_get(range, "events");
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(events); i++)
        if (!append_event(text, json_array_get(events, i)))
            return false;
    if (text->len)
        g_string_append(g_string_append(ranges, ranges->len ? ";" : ""), text->str);
    return text->len > 0;
}

/* A list of versions spells out what the ranges say, so it can stand in for an unreadable one. */
static char *read_ranges(const json_t *ranges, bool has_versions, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(ranges); i++)
        if (!append_range(text, json_array_get(ranges, i)) && !has_versions) {
            fail_field(error, "ranges");
            return NULL;
        }
    return g_string_free(g_steal_pointer(&text), false);
}

static bool read_affected(const json_t *record, const json_t *affected, const char *file,
                          PwAdvisoryArray *found, GError **error)
{
    const char *name = pw_json_get_text(json_object_get(affected, "package"), "name");
    const json_t *versions = json_object_get(affected, "versions");
    const json_t *ranges = json_object_get(affected, "ranges");
    if (!name)
        return fail_field(error, "package");
    if (!is_optional_array(versions) || !is_optional_array(ranges))
        return fail_field(error, is_optional_array(versions) ? "ranges" : "versions");
    PwAdvisory *advisory = g_new0(PwAdvisory, 1);
    pw_advisory_array_append(found, advisory);
    advisory->id = g_strdup(pw_json_get_text(record, "id"));
    advisory->project = pw_name_normalize(name);
    advisory->aliases = read_aliases(json_object_get(record, "aliases"));
    advisory->summary = read_summary(record);
    advisory->file = g_strdup(file);
    return (advisory->versions = read_versions(versions, error)) &&
           (advisory->ranges = read_ranges(ranges, json_array_size(versions) > 0, error));
}

static bool read_record(const json_t *record, const char *file, PwAdvisoryArray *found,
                        bool *is_python, GError **error)
{
    const json_t *all = json_object_get(record, "affected");
    if (!is_id(pw_json_get_text(record, "id")))
        return fail_field(error, "id");
    bool is_withdrawn = pw_json_get_text(record, "withdrawn") != NULL;
    if (!is_optional_array(all))
        return fail_field(error, "affected");
    if (!is_optional_array(json_object_get(record, "aliases")))
        return fail_field(error, "aliases");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *affected = json_array_get(all, i);
        const json_t *package = json_object_get(affected, "package");
        const char *ecosystem = pw_json_get_text(package, "ecosystem");
        if (!json_is_object(affected) || (package && !ecosystem))
            return fail_field(error, "affected");
        if (!package || g_ascii_strcasecmp(ecosystem, "PyPI") != 0)
            continue;
        *is_python = true;
        if (!is_withdrawn && !read_affected(record, affected, file, found, error))
            return false;
    }
    return true;
}

/* Most of a dump is prose and links. The details only stand in for a missing summary. */
static json_t *parse(const char *text, size_t size)
{
    static const char *const unused[] = {
        "details",  "references", "database_specific", "ecosystem_specific", "credits",
        "severity", NULL};
    bool has_summary = memmem(text, size, SUMMARY_KEY, strlen(SUMMARY_KEY)) != NULL;
    g_autoptr(GString) kept = pw_json_trim(text, size, unused + !has_summary);
    return json_loadb(kept->str, kept->len, JSON_ALLOW_NUL, NULL);
}

bool pw_osv_record_read(const char *text, size_t size, const char *file, PwAdvisoryArray *found,
                        bool *is_python, GError **error)
{
    size_t start = pw_text_bom_size(text, size);
    g_autoptr(json_t) record = parse(text + start, size - start);
    if (!record)
        return pw_fail(error, PW_ERROR_INVALID, "it is not JSON in UTF-8");
    unsigned before = found->len;
    if (read_record(record, file, found, is_python, error))
        return true;
    g_ptr_array_set_size(&found->untyped, (int)before);
    return false;
}
