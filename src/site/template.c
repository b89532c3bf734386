#include "site/template.h"

#include "base/embedded.h"
#include "site/markup.h"

typedef enum {
    NODE_TEXT,
    NODE_VALUE,
    NODE_EACH = '#',
    NODE_IF = '?',
    NODE_UNLESS = '^',
} NodeKind;

typedef struct {
    NodeKind kind;
    char *text;          /* the literal text, or the tag's name */
    GPtrArray *children; /* Node, of a section */
} Node;

typedef struct Scope {
    const json_t *value;
    const struct Scope *outer;
} Scope;

static void free_node(void *data)
{
    Node *node = data;
    g_free(node->text);
    g_ptr_array_unref(node->children);
    g_free(node);
}

static Node *add_node(GPtrArray *nodes, NodeKind kind, const char *text, size_t size)
{
    Node *node = g_new(Node, 1);
    *node = (Node){kind, g_strndup(text, size), g_ptr_array_new_with_free_func(free_node)};
    g_ptr_array_add(nodes, node);
    return node;
}

static bool parse(const char **at, const char *section, GPtrArray *nodes, GError **error);

static bool parse_tag(const char *tag, const char **at, GPtrArray *nodes, GError **error)
{
    if (*tag == '>') {
        g_autofree char *path = g_strconcat("www/", tag + 1, NULL);
        const char *source = pw_embedded_text(path);
        return source ? parse(&source, NULL, nodes, error)
                      : pw_fail(error, PW_ERROR_FAILED, "no template %s is compiled in", path);
    }
    if (*tag == NODE_EACH || *tag == NODE_IF || *tag == NODE_UNLESS) {
        Node *section = add_node(nodes, (NodeKind)*tag, tag + 1, strlen(tag + 1));
        return parse(at, section->text, section->children, error);
    }
    add_node(nodes, NODE_VALUE, tag, strlen(tag));
    return true;
}

/* Indentation is for those who edit the templates. On 5,000 rows it is a third of the page. */
static void add_text(GPtrArray *nodes, const char *text, size_t size)
{
    char *kept = add_node(nodes, NODE_TEXT, text, size)->text;
    bool indenting = false;
    for (size_t i = 0; i < size; i++) {
        if (indenting && text[i] == ' ')
            continue;
        indenting = text[i] == '\n';
        *kept++ = text[i];
    }
    *kept = '\0';
}

/* Reads up to the end of `section`, or of the text if that is NULL. */
static bool parse(const char **at, const char *section, GPtrArray *nodes, GError **error)
{
    for (const char *open; (open = strstr(*at, "{{"));) {
        const char *close = strstr(open, "}}");
        if (!close)
            return pw_fail(error, PW_ERROR_FAILED, "a template has {{ without }}");
        add_text(nodes, *at, (size_t)(open - *at));
        g_autofree char *tag = g_strndup(open + 2, (size_t)(close - open - 2));
        *at = close + 2;
        if (*tag == '/')
            return g_strcmp0(tag + 1, section) == 0 ||
                   pw_fail(error, PW_ERROR_FAILED, "a template has a stray {{%s}}", tag);
        if (!parse_tag(tag, at, nodes, error))
            return false;
    }
    add_text(nodes, *at, strlen(*at));
    return !section || pw_fail(error, PW_ERROR_FAILED, "a template lacks {{/%s}}", section);
}

static const json_t *look_up(const Scope *context, const char *name)
{
    if (*name == '.')
        return context->value;
    const json_t *value = NULL;
    for (; context && !value; context = context->outer)
        value = json_object_get(context->value, name);
    return value;
}

static bool is_set(const json_t *value)
{
    return json_is_true(value) || json_is_object(value) || json_integer_value(value) ||
           json_string_length(value) || json_array_size(value);
}

static void render(const GPtrArray *nodes, const Scope *context, GString *html);

static void render_tag(const Node *node, const Scope *context, GString *html)
{
    const json_t *value = look_up(context, node->text);
    if (node->kind == NODE_VALUE && json_is_integer(value))
        g_string_append_printf(html, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (node->kind == NODE_VALUE && json_is_string(value))
        pw_markup_append(html, json_string_value(value));
    else if (node->kind == NODE_EACH && json_is_array(value))
        for (size_t i = 0; i < json_array_size(value); i++)
            render(node->children, &(Scope){json_array_get(value, i), context}, html);
    else if (is_set(value) != (node->kind == NODE_UNLESS))
        render(node->children, node->kind == NODE_EACH ? &(Scope){value, context} : context, html);
}

static void render(const GPtrArray *nodes, const Scope *context, GString *html)
{
    PW_FOREACH(const Node, node, nodes) {
        if (node->kind == NODE_TEXT)
            g_string_append(html, node->text);
        else
            render_tag(node, context, html);
    }
}

GBytes *pw_template_render(const char *source, const json_t *data, GError **error)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(free_node);
    if (!parse(&source, NULL, nodes, error))
        return NULL;
    GString *html = g_string_new(NULL);
    render(nodes, &(Scope){data, NULL}, html);
    return g_string_free_to_bytes(html);
}
