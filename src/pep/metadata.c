#include "pep/metadata.h"

#include "base/text.h"
#include "pep/license.h"
#include "pep/name.h"
#include "pep/scan.h"

/* The headers that we use, unfolded, trimmed and as UTF-8. */
typedef enum {
    METADATA_VERSION,
    PROJECT_NAME,
    PROJECT_VERSION,
    SUMMARY,
    REQUIRES_PYTHON,
    REQUIRES_DIST,
    PROVIDES_EXTRA,
    DYNAMIC,
    LICENSE_EXPRESSION,
    LICENSE,
    CLASSIFIER,
    BUILD_REQUIRES, /* our own; an empty one shows that they are known */
    FIELDS,
} Field;

static const char *const field_names[FIELDS] = {
    "Metadata-Version",   "Name",          "Version",        "Summary",
    "Requires-Python",    "Requires-Dist", "Provides-Extra", "Dynamic",
    "License-Expression", "License",       "Classifier",     "Pinwheel-Build-Requires",
};

typedef struct {
    GPtrArray *values[FIELDS]; /* NULL for a header that is not there */
} Headers;

static void clear_headers(Headers *headers)
{
    for (Field field = 0; field < FIELDS; field++)
        g_clear_pointer(&headers->values[field], g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Headers, clear_headers)

static const char *next_line(const char *at, const char *end)
{
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    if (at + 1 < end && at[0] == '\r' && at[1] == '\n')
        at++;
    return at < end ? at + 1 : end;
}

static char *unfold(const char *start, const char *end)
{
    char *value = g_utf8_make_valid(start, end - start);
    char *out = value;
    for (const char *at = value; *at; at++)
        if (*at != '\r' && *at != '\n')
            *out++ = *at;
    *out = '\0';
    return g_strstrip(value);
}

static void keep_header(Headers *headers, const char *name, const char *colon, const char *end)
{
    size_t length = (size_t)(colon - name);
    for (Field field = 0; field < FIELDS; field++) {
        if (strlen(field_names[field]) != length ||
            g_ascii_strncasecmp(name, field_names[field], length) != 0)
            continue;
        if (!headers->values[field])
            headers->values[field] = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(headers->values[field], unfold(colon + 1, end));
        return;
    }
}

/* As in an e-mail, the body starts at the first line that is no header. */
static void read_headers(Headers *headers, const char *at, const char *end)
{
    while (at < end) {
        const char *name = at, *colon = at;
        while (colon < end && g_ascii_isgraph(*colon) && *colon != ':')
            colon++;
        if (colon == end || *colon != ':')
            return;
        do
            at = next_line(at, end);
        while (at < end && (*at == ' ' || *at == '\t'));
        keep_header(headers, name, colon, at);
    }
}

/* NULL if the header is missing or empty. */
static const char *first(const Headers *headers, Field field)
{
    const GPtrArray *values = headers->values[field];
    const char *value = values ? values->pdata[0] : "";
    return *value ? value : NULL;
}

static bool read_identity(PwMetadata *metadata, const Headers *headers, GError **error)
{
    const char *name = first(headers, PROJECT_NAME), *version = first(headers, PROJECT_VERSION);
    if (!name || !version)
        return pw_fail(error, PW_ERROR_INVALID, "the metadata has no %s header",
                       name ? "Version" : "Name");
    if (!pw_name_is_valid(name))
        return pw_scan_expected(error, "a project's name in the metadata's Name", name);
    metadata->project = pw_name_normalize(name);
    metadata->version = pw_version_parse(version, error);
    return metadata->version || pw_fail_prefix(error, "the metadata's Version");
}

static bool read_requirements(PwMetadata *metadata, const GPtrArray *values, GError **error)
{
    PW_FOREACH(const char, value, values) {
        PwRequirement *requirement = pw_requirement_parse(value, error);
        if (!requirement) {
            g_autofree char *excerpt = pw_scan_excerpt(value);
            return pw_fail_prefix(error, "the metadata's Requires-Dist '%s'", excerpt);
        }
        g_ptr_array_add(metadata->requires, requirement);
    }
    return true;
}

static GPtrArray *read_build_requires(const GPtrArray *values)
{
    GPtrArray *requirements =
        values ? g_ptr_array_new_with_free_func((GDestroyNotify)pw_requirement_unref) : NULL;
    PW_FOREACH(const char, value, values) {
        PwRequirement *requirement = pw_requirement_parse(value, NULL);
        if (requirement)
            g_ptr_array_add(requirements, requirement);
    }
    return requirements;
}

static char **read_extras(const GPtrArray *values)
{
    GPtrArray *names = g_ptr_array_new();
    PW_FOREACH(const char, value, values)
        if (*value)
            g_ptr_array_add(names, pw_name_normalize(value));
    return pw_text_sorted_set(names);
}

static bool is_static(const Headers *headers)
{
    PW_FOREACH(const char, dynamic, headers->values[DYNAMIC])
        if (g_ascii_strcasecmp(dynamic, field_names[REQUIRES_DIST]) == 0)
            return false;
    const char *text = first(headers, METADATA_VERSION);
    g_autoptr(PwVersion) format = text ? pw_version_parse(text, NULL) : NULL;
    guint64 major = format ? pw_version_part(format, 0) : 0;
    return major > 2 || (major == 2 && pw_version_part(format, 1) >= 2);
}

static void put_header(GString *text, Field field, const char *value)
{
    if (!value)
        return;
    g_string_append(text, field_names[field]);
    g_string_append(text, ": ");
    g_string_append(text, value);
    g_string_append_c(text, '\n');
}

static char *format_headers(const PwMetadata *metadata)
{
    GString *text = g_string_new(NULL);
    put_header(text, METADATA_VERSION, metadata->is_static ? "2.2" : "2.1");
    put_header(text, PROJECT_NAME, metadata->project);
    put_header(text, PROJECT_VERSION, pw_version_text(metadata->version));
    put_header(text, SUMMARY, metadata->summary);
    put_header(text, metadata->is_license_expression ? LICENSE_EXPRESSION : LICENSE,
               metadata->license);
    put_header(text, REQUIRES_PYTHON, metadata->requires_python);
    for (char **extra = metadata->extras; *extra; extra++)
        put_header(text, PROVIDES_EXTRA, *extra);
    for (unsigned i = 0; i < metadata->requires->len; i++) {
        g_autofree char *requirement = pw_requirement_format(metadata->requires->pdata[i]);
        put_header(text, REQUIRES_DIST, requirement);
    }
    put_header(text, BUILD_REQUIRES, metadata->build_requires ? "" : NULL);
    PW_FOREACH(const PwRequirement, needed, metadata->build_requires) {
        g_autofree char *requirement = pw_requirement_format(needed);
        put_header(text, BUILD_REQUIRES, requirement);
    }
    return g_string_free(text, false);
}

PwMetadata *pw_metadata_new(void)
{
    PwMetadata *metadata = g_atomic_rc_box_new0(PwMetadata);
    metadata->requires = g_ptr_array_new_with_free_func((GDestroyNotify)pw_requirement_unref);
    return metadata;
}

static bool check_size(size_t size, GError **error)
{
    return size <= PW_METADATA_MAX_SIZE ||
           pw_fail(error, PW_ERROR_INVALID, "the METADATA is larger than the limit of %d MiB",
                   PW_METADATA_MAX_SIZE >> 20);
}

bool pw_metadata_fill(PwMetadata *metadata, const char *data, size_t size, GError **error)
{
    if (!check_size(size, error))
        return false;
    const char *start = size > 0 ? data : "";
    g_auto(Headers) headers = {0};
    read_headers(&headers, start, start + size);
    if (!read_identity(metadata, &headers, error) ||
        !read_requirements(metadata, headers.values[REQUIRES_DIST], error))
        return false;
    metadata->summary = g_strdup(first(&headers, SUMMARY));
    metadata->is_license_expression = first(&headers, LICENSE_EXPRESSION) != NULL;
    metadata->license =
        metadata->is_license_expression
            ? g_strdup(first(&headers, LICENSE_EXPRESSION))
            : pw_license_describe(first(&headers, LICENSE), headers.values[CLASSIFIER]);
    metadata->requires_python = g_strdup(first(&headers, REQUIRES_PYTHON));
    metadata->extras = read_extras(headers.values[PROVIDES_EXTRA]);
    metadata->build_requires = read_build_requires(headers.values[BUILD_REQUIRES]);
    metadata->is_static = is_static(&headers);
    metadata->headers = format_headers(metadata);
    /* The normal form can be the longer one, and has to parse too. */
    return check_size(strlen(metadata->headers), error);
}

PwMetadata *pw_metadata_parse(const char *data, size_t size, GError **error)
{
    g_autoptr(PwMetadata) metadata = pw_metadata_new();
    return pw_metadata_fill(metadata, data, size, error) ? g_steal_pointer(&metadata) : NULL;
}

PwMetadata *pw_metadata_unknown(const char *project, const PwVersion *version)
{
    PwMetadata *metadata = pw_metadata_new();
    metadata->project = pw_name_normalize(project);
    metadata->version = pw_version_copy(version);
    metadata->extras = g_new0(char *, 1);
    metadata->headers = format_headers(metadata);
    return metadata;
}

PwMetadata *pw_metadata_with_build(const PwMetadata *metadata, GPtrArray *build_requires)
{
    PwMetadata fields = *metadata;
    fields.build_requires = build_requires;
    g_autofree char *headers = format_headers(&fields);
    return pw_metadata_parse(headers, strlen(headers), NULL) ?: pw_metadata_ref(metadata);
}

static void clear_metadata(void *data)
{
    PwMetadata *metadata = data;
    g_free(metadata->project);
    pw_version_free(metadata->version);
    g_free(metadata->summary);
    g_free(metadata->license);
    g_free(metadata->requires_python);
    g_ptr_array_unref(metadata->requires);
    g_clear_pointer(&metadata->build_requires, g_ptr_array_unref);
    g_strfreev(metadata->extras);
    g_free(metadata->headers);
}

PwMetadata *pw_metadata_ref(const PwMetadata *metadata)
{
    return g_atomic_rc_box_acquire((PwMetadata *)metadata);
}

void pw_metadata_unref(PwMetadata *metadata)
{
    if (metadata)
        g_atomic_rc_box_release_full(metadata, clear_metadata);
}

static char **requirement_set(const PwMetadata *metadata)
{
    GPtrArray *texts = g_ptr_array_sized_new(metadata->requires->len);
    for (unsigned i = 0; i < metadata->requires->len; i++)
        g_ptr_array_add(texts, pw_requirement_format(metadata->requires->pdata[i]));
    return pw_text_sorted_set(texts);
}

bool pw_metadata_same_requirements(const PwMetadata *a, const PwMetadata *b)
{
    if (a == b || g_str_equal(a->headers, b->headers))
        return true;
    if (!g_strv_equal((const char *const *)a->extras, (const char *const *)b->extras))
        return false;
    if (a->requires->len == 0 && b->requires->len == 0)
        return true;
    g_auto(GStrv) of_a = requirement_set(a);
    g_auto(GStrv) of_b = requirement_set(b);
    return g_strv_equal((const char *const *)of_a, (const char *const *)of_b);
}
