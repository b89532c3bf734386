#include "input/pyproject.h"

#include "input/pin_requirement.h"
#include "input/version_range.h"
#include "model/target_markers.h"
#include "pep/name.h"

typedef struct {
    PwDocument *document;
    char *project;       /* its own name, or "" */
    char *python;        /* a marker for its requires-python, if that leaves out a target */
    GHashTable *sources; /* project to its member of [tool.uv.sources] */
    GHashTable *taken;   /* the requirements so far, since extras repeat each other */
} Reader;

static void append_marker(GString *marker, const char *more)
{
    if (more && *more)
        g_string_append_printf(marker, "%s(%s)", marker->len ? " and " : "", more);
}

/* `text` has no marker. */
static void add_pin(const Reader *reader, const json_t *where, const char *text, GString *marker,
                    bool is_constraint)
{
    PwDocument *document = reader->document;
    append_marker(marker, reader->python);
    g_autofree char *whole = g_strconcat(text, marker->len ? " ; " : "", marker->str, NULL);
    g_autofree char *place = pw_document_place(document, where);
    g_autoptr(GError) error = NULL;
    g_autoptr(PwPin) pin = pw_pin_requirement_parse_for(whole, place, document->mirror, &error);
    if (!pin) {
        pw_document_report(document, where, PW_PROBLEM_BAD_PIN, NULL, "%s", error->message);
    } else if (is_constraint) {
        g_ptr_array_add(document->list->constraints, g_steal_pointer(&pin));
    } else if (g_hash_table_add(reader->taken, g_steal_pointer(&whole)) ||
               pw_specifier_exact(pin->requirement->specifier)) { /* bump moves each repeat */
        pw_pin_list_add_line(document->list, pin, NULL);
        g_ptr_array_add(document->list->pins, g_steal_pointer(&pin));
    }
}

/* uv's and Poetry's keys for what comes from no index. */
static bool is_direct(const json_t *source)
{
    return json_object_get(source, "url") || json_object_get(source, "git") ||
           json_object_get(source, "path") || json_object_get(source, "file") ||
           json_object_get(source, "workspace");
}

/* False if it gives no pin. */
static bool check_source(const Reader *reader, const char *name, const json_t *source)
{
    if (json_object_get(source, "git"))
        pw_document_report(reader->document, source, PW_PROBLEM_BAD_PIN, NULL,
                           "%.100s comes from git, which cannot be mirrored\n"
                           "build a wheel, and publish it with `pinwheel add`",
                           name);
    return !is_direct(source) || json_object_get(source, "url");
}

static void add_from_source(const Reader *reader, const json_t *where,
                            const PwRequirement *requirement, const json_t *source,
                            const char *condition, bool is_constraint)
{
    const char *url = pw_document_text(reader->document, source, "url") ?: requirement->url;
    if (!check_source(reader, requirement->project, source) ||
        (url && g_str_has_prefix(url, "file:")))
        return;
    g_autofree char *extras = g_strjoinv(",", requirement->extras);
    g_autofree char *text = url ? g_strdup_printf("%s[%s] @ %s", requirement->project, extras, url)
                                : g_strdup(requirement->text);
    g_autoptr(GString) marker = g_string_new(NULL);
    append_marker(marker, requirement->marker ? pw_marker_text(requirement->marker) : NULL);
    append_marker(marker, pw_document_text(reader->document, source, "marker") ?: condition);
    add_pin(reader, where, text, marker, is_constraint);
}

/* uv can limit a source to one extra or group. */
static bool applies_in(const json_t *source, const char *group)
{
    const char *only = pw_json_get_text(source, "extra") ?: pw_json_get_text(source, "group");
    g_autofree char *limit = pw_name_normalize(only ?: "");
    g_autofree char *name = pw_name_normalize(group);
    return !only || g_str_equal(limit, name);
}

/* `group` is the extra or the group that has the item, or "". */
static void add_requirement(const Reader *reader, const json_t *item, const char *group,
                            bool is_constraint)
{
    const char *text = json_string_value(item);
    if (g_str_has_prefix(text, "-e ") && !strstr(text, "git+"))
        return;
    g_autoptr(PwRequirement) requirement = pw_requirement_parse(text, NULL);
    if (!requirement) {
        g_autoptr(GString) marker = g_string_new(NULL);
        add_pin(reader, item, text, marker, is_constraint);
        return;
    }
    /* An extra that names the project's other extras adds nothing, since all are read. */
    if (g_str_equal(requirement->project, reader->project))
        return;
    json_t *sources =
        is_constraint ? NULL : g_hash_table_lookup(reader->sources, requirement->project);
    const PwTargets *targets = reader->document->index->targets;
    PwTargetSet replaced = PW_NO_TARGETS; /* where it comes from no index */
    bool is_replaced = false;
    for (size_t i = 0; sources && i < MAX(json_array_size(sources), 1); i++) {
        const json_t *source = json_array_get(sources, i) ?: sources;
        if (!is_direct(source) || !applies_in(source, group))
            continue;
        add_from_source(reader, item, requirement, source, NULL, false);
        g_autoptr(PwMarker) marker =
            pw_marker_parse(pw_json_get_text(source, "marker") ?: "", NULL);
        if (marker)
            replaced = pw_target_set_union(replaced, pw_targets_where(targets, marker, NULL));
        is_replaced |= !marker;
    }
    g_autofree char *rest =
        pw_targets_marker(targets, pw_target_set_minus(pw_targets_all(targets), replaced));
    if (!is_replaced && (!rest || *rest))
        add_from_source(reader, item, requirement, NULL, rest, is_constraint);
}

static void add_array(const Reader *reader, const json_t *table, const char *key, const char *group,
                      bool is_constraint)
{
    PW_FOREACH_ITEM(item, pw_document_array(reader->document, table, key, JSON_STRING))
        add_requirement(reader, item, group, is_constraint);
}

/* An `include-group` adds nothing, since all the groups are read. */
static void add_groups(const Reader *reader, const json_t *table, const char *key)
{
    json_t *groups = pw_document_table(reader->document, table, key);
    PW_FOREACH_KEY(name, groups) {
        json_t *group = json_object_get(groups, name);
        if (!json_is_array(group))
            pw_document_fail(reader->document, groups, "'%.100s' must be an array", name);
        PW_FOREACH_ITEM(item, group)
            if (json_is_string(item))
                add_requirement(reader, item, name, false);
            else if (!json_object_get(item, "include-group"))
                pw_document_fail(reader->document, group, "each item of '%.100s' must be a string",
                                 name);
    }
}

static void add_poetry_dependency(const Reader *reader, const char *name, const json_t *value)
{
    PwDocument *document = reader->document;
    if (!check_source(reader, name, value))
        return;
    const char *url = pw_document_text(document, value, "url");
    const char *range = json_string_value(value) ?: pw_document_text(document, value, "version");
    g_autofree char *specifier = pw_version_range_specifier(range ?: "*");
    if (!specifier) {
        pw_document_report(document, value, PW_PROBLEM_BAD_PIN, NULL,
                           "the versions of %.100s cannot be written as one requirement\n"
                           "list the project's poetry.lock instead",
                           name);
        return;
    }
    g_autoptr(GString) text = g_string_new(name);
    const char *separator = "[";
    PW_FOREACH_ITEM(extra, pw_document_array(document, value, "extras", JSON_STRING)) {
        g_string_append_printf(text, "%s%s", separator, json_string_value(extra));
        separator = ",";
    }
    g_string_append_printf(text, "%s%s%s", *separator == ',' ? "]" : "", url ? " @ " : "",
                           url ?: specifier);
    g_autoptr(GString) marker = g_string_new(NULL);
    g_autofree char *python = pw_python_range_read(document, value, "python");
    const char *platform = pw_document_text(document, value, "platform");
    if (platform)
        g_string_printf(marker, "sys_platform == '%s'", platform);
    append_marker(marker, python);
    append_marker(marker, pw_document_text(document, value, "markers"));
    add_pin(reader, value, text->str, marker, false);
}

static void add_poetry_table(const Reader *reader, const json_t *table, const char *key)
{
    json_t *dependencies = pw_document_table(reader->document, table, key);
    PW_FOREACH_KEY(name, dependencies) {
        json_t *value = json_object_get(dependencies, name);
        if (!json_is_array(value) && !g_str_equal(name, "python"))
            add_poetry_dependency(reader, name, value);
        PW_FOREACH_ITEM(item, value)
            add_poetry_dependency(reader, name, item);
    }
}

static void add_poetry(const Reader *reader, const json_t *poetry, const json_t *project)
{
    /* Beside `project.dependencies`, this table only says where they come from. */
    if (!json_object_get(project, "dependencies"))
        add_poetry_table(reader, poetry, "dependencies");
    add_poetry_table(reader, poetry, "dev-dependencies");
    json_t *groups = pw_document_table(reader->document, poetry, "group");
    PW_FOREACH_KEY(name, groups)
        add_poetry_table(reader, pw_document_table(reader->document, groups, name), "dependencies");
}

/* From [tool.uv.sources], or from the tables among Poetry's dependencies. */
static void read_sources(const Reader *reader, json_t *sources)
{
    PW_FOREACH_KEY(name, sources)
        if (!json_is_string(json_object_get(sources, name)))
            g_hash_table_insert(reader->sources, pw_name_normalize(name),
                                json_object_get(sources, name));
}

static void check_not_dynamic(PwDocument *document, const json_t *project, const json_t *poetry)
{
    PW_FOREACH_ITEM(field, pw_document_array(document, project, "dynamic", JSON_STRING))
        if (g_str_has_suffix(json_string_value(field), "dependencies") &&
            !json_object_get(poetry, "dependencies"))
            pw_document_report(document, field, PW_PROBLEM_BAD_PIN, NULL,
                               "its %.100s are dynamic, so only a build can tell them\n"
                               "list the project's lock or its requirements file instead",
                               json_string_value(field));
}

static char *read_python(PwDocument *document, const json_t *project, const json_t *poetry)
{
    g_autofree char *text =
        pw_python_range_read(document, project, "requires-python")
            ?: pw_python_range_read(document, json_object_get(poetry, "dependencies"), "python");
    g_autoptr(PwMarker) marker = text ? pw_marker_parse(text, NULL) : NULL;
    if (!marker)
        return NULL;
    const PwTargets *targets = document->index->targets;
    PwTargetSet served = pw_targets_where(targets, marker, NULL);
    if (!pw_target_set_any(served))
        pw_document_fail(document, json_object_get(project, "requires-python"),
                         "this project requires a Python that %s does not serve\n"
                         "compare it with the index's `pythons`",
                         document->index->name);
    return pw_target_set_equal(served, pw_targets_all(targets)) ? NULL : g_steal_pointer(&text);
}

void pw_pyproject_read(PwDocument *document)
{
    const json_t *project = pw_document_table(document, document->root, "project");
    const json_t *tool = pw_document_table(document, document->root, "tool");
    const json_t *uv = pw_document_table(document, tool, "uv");
    const json_t *poetry = pw_document_table(document, tool, "poetry");
    g_autofree char *name = pw_name_normalize(pw_document_text(document, project, "name") ?: "");
    g_autofree char *python = read_python(document, project, poetry);
    g_autoptr(GHashTable) sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Reader reader = {document, name, python, sources, taken};
    read_sources(&reader, pw_document_table(document, poetry, "dependencies"));
    read_sources(&reader, pw_document_table(document, uv, "sources"));
    check_not_dynamic(document, project, poetry);

    add_array(&reader, project, "dependencies", "", false);
    add_groups(&reader, project, "optional-dependencies");
    add_groups(&reader, document->root, "dependency-groups");
    add_array(&reader, uv, "dev-dependencies", "dev", false);
    add_array(&reader, uv, "constraint-dependencies", "", true);
    add_groups(&reader, pw_document_table(document, tool, "pdm"), "dev-dependencies");
    add_poetry(&reader, poetry, project);
}
