/* A marker is a flat array of nodes, in which a group is followed by its members. */
#include "pep/marker.h"

#include "pep/name.h"
#include "pep/operator.h"
#include "pep/scan.h"
#include "pep/specifier.h"

typedef enum {
    KIND_TEXT,
    KIND_VERSION,
    KIND_EXTRA,
    KIND_LOCK_FILE
} Kind;

typedef struct {
    const char *name;
    const char *old_name; /* or NULL */
    Kind kind;
    size_t offset; /* in PwEnvironment: of a pointer for text, of an array for a version */
} Variable;

#define FIELD(name) offsetof(PwEnvironment, name)
static const Variable variables[] = {
    {"extra", NULL, KIND_EXTRA, 0},
    {"sys_platform", "sys.platform", KIND_TEXT, FIELD(sys_platform)},
    {"platform_machine", "platform.machine", KIND_TEXT, FIELD(platform_machine)},
    {"platform_system", NULL, KIND_TEXT, FIELD(platform_system)},
    {"python_version", NULL, KIND_VERSION, FIELD(python_version)},
    {"python_full_version", NULL, KIND_VERSION, FIELD(python_full_version)},
    {"os_name", "os.name", KIND_TEXT, FIELD(os_name)},
    {"implementation_name", NULL, KIND_TEXT, FIELD(implementation_name)},
    {"implementation_version", NULL, KIND_VERSION, FIELD(python_full_version)},
    {"platform_release", NULL, KIND_VERSION, FIELD(platform_release)},
    {"platform_version", "platform.version", KIND_TEXT, FIELD(platform_version)},
    {"platform_python_implementation", "platform.python_implementation", KIND_TEXT,
     FIELD(platform_python_implementation)},
    {"platform_python_implementation", "python_implementation", KIND_TEXT,
     FIELD(platform_python_implementation)},
    {"extras", NULL, KIND_LOCK_FILE, 0},
    {"dependency_groups", NULL, KIND_LOCK_FILE, 0},
};

typedef struct {
    const Variable *variable; /* or else a literal */
    char *literal;
} Operand;

typedef struct {
    bool is_group;
    bool after_or; /* else it is the first of its group, or follows an "and" */
    unsigned size; /* in nodes, itself included */
    PwOperator op;
    Operand left, right;
    PwSpecifier *specifier; /* the operator with the right side, if that compares versions */
} Node;

struct PwMarker {
    GArray *nodes;
    char *text;
    bool mentions_extra;
};

static void clear_node(void *data)
{
    Node *node = data;
    g_free(node->left.literal);
    g_free(node->right.literal);
    pw_specifier_free(node->specifier);
}

void pw_marker_free(PwMarker *marker)
{
    if (!marker)
        return;
    g_array_unref(marker->nodes);
    g_free(marker->text);
    g_free(marker);
}

static Node *node_at(const PwMarker *marker, unsigned position)
{
    return &g_array_index(marker->nodes, Node, position);
}

static unsigned add_node(PwMarker *marker, bool is_group, bool after_or)
{
    Node node = {.is_group = is_group, .after_or = after_or, .size = 1};
    g_array_append_val(marker->nodes, node);
    return marker->nodes->len - 1;
}

static bool read_word(const char **at, const char *word)
{
    const char *end = *at;
    if (!word || !pw_scan_text(&end, word) || g_ascii_isalnum(*end) || *end == '_')
        return false;
    *at = end;
    return true;
}

static bool read_literal(const char **at, Operand *operand, GError **error)
{
    const char *start = *at + 1;
    size_t length = strcspn(start, **at == '"' ? "\"\r\n" : "'\r\n");
    if (start[length] != **at)
        return pw_scan_expected(error, "a text with its closing quote", *at);
    operand->literal = g_strndup(start, length);
    *at = start + length + 1;
    return true;
}

static bool read_operand(const char **at, Operand *operand, GError **error)
{
    pw_scan_blanks(at);
    if (**at == '"' || **at == '\'')
        return read_literal(at, operand, error);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        if (read_word(at, variables[i].name) || read_word(at, variables[i].old_name)) {
            operand->variable = &variables[i];
            return true;
        }
    }
    return pw_scan_expected(error, "a marker variable such as sys_platform, or a text in quotes",
                            *at);
}

static bool read_operator(const char **at, PwOperator *op, GError **error)
{
    pw_scan_blanks(at);
    const char *start = *at;
    if (pw_operator_scan(at, op))
        return true;
    *op = read_word(at, "not") ? PW_OP_NOT_IN : PW_OP_IN;
    pw_scan_blanks(at);
    return read_word(at, "in") ||
           pw_scan_expected(error, "a marker operator such as == or in", start);
}

static bool is_kind(const Operand *operand, Kind kind)
{
    return operand->variable && operand->variable->kind == kind;
}

static void normalize_literal(Operand *operand)
{
    g_autofree char *written = operand->literal;
    operand->literal = written ? pw_name_normalize(written) : NULL;
}

/* NULL unless the two make one clause of a specifier. */
static PwSpecifier *make_specifier(PwOperator op, const char *version)
{
    if (op >= PW_OP_IN || strchr(version, ','))
        return NULL;
    g_autofree char *text = g_strconcat(pw_operator_text(op), version, NULL);
    return pw_specifier_parse(text, NULL);
}

static bool read_comparison(const char **at, PwMarker *marker, bool after_or, GError **error)
{
    Node *node = node_at(marker, add_node(marker, false, after_or));
    if (!read_operand(at, &node->left, error) || !read_operator(at, &node->op, error) ||
        !read_operand(at, &node->right, error))
        return false;
    if (is_kind(&node->left, KIND_EXTRA) || is_kind(&node->right, KIND_EXTRA)) {
        marker->mentions_extra = true;
        normalize_literal(&node->left);
        normalize_literal(&node->right);
    }
    if (is_kind(&node->left, KIND_VERSION) && node->right.literal)
        node->specifier = make_specifier(node->op, node->right.literal);
    return true;
}

static bool read_group(const char **at, PwMarker *marker, bool after_or, unsigned depth,
                       GError **error);

static bool read_member(const char **at, PwMarker *marker, bool after_or, unsigned depth,
                        GError **error)
{
    pw_scan_blanks(at);
    if (!pw_scan_char(at, '('))
        return read_comparison(at, marker, after_or, error);
    if (depth == PW_MARKER_MAX_DEPTH)
        return pw_fail(error, PW_ERROR_INVALID,
                       "the marker's nesting is past the limit of %d parentheses",
                       PW_MARKER_MAX_DEPTH);
    return read_group(at, marker, after_or, depth + 1, error) &&
           (pw_scan_char(at, ')') || pw_scan_expected(error, "'and', 'or' or ')'", *at));
}

static bool read_group(const char **at, PwMarker *marker, bool after_or, unsigned depth,
                       GError **error)
{
    unsigned group = add_node(marker, true, after_or);
    bool alternative = false;
    do {
        if (!read_member(at, marker, alternative, depth, error))
            return false;
        pw_scan_blanks(at);
        alternative = read_word(at, "or");
    } while (alternative || read_word(at, "and"));
    node_at(marker, group)->size = marker->nodes->len - group;
    return true;
}

static void format_operand(GString *text, const Operand *operand)
{
    if (operand->variable) {
        g_string_append(text, operand->variable->name);
        return;
    }
    char quote = strchr(operand->literal, '"') ? '\'' : '"';
    g_string_append_c(text, quote);
    g_string_append(text, operand->literal);
    g_string_append_c(text, quote);
}

static void format_comparison(GString *text, const Node *node)
{
    format_operand(text, &node->left);
    g_string_append_c(text, ' ');
    g_string_append(text, pw_operator_text(node->op));
    g_string_append_c(text, ' ');
    format_operand(text, &node->right);
}

static void format_node(GString *text, const Node *node, bool outermost)
{
    while (node->is_group && node[1].size == node->size - 1)
        node++; /* a group of one needs no parentheses */
    if (!node->is_group) {
        format_comparison(text, node);
        return;
    }
    g_string_append(text, outermost ? "" : "(");
    for (const Node *member = node + 1; member < node + node->size; member += member->size) {
        if (member > node + 1)
            g_string_append(text, member->after_or ? " or " : " and ");
        format_node(text, member, false);
    }
    g_string_append(text, outermost ? "" : ")");
}

PwMarker *pw_marker_parse(const char *text, GError **error)
{
    g_autoptr(PwMarker) marker = g_new0(PwMarker, 1);
    marker->nodes = g_array_sized_new(false, false, sizeof(Node), 2);
    g_array_set_clear_func(marker->nodes, clear_node);
    const char *at = text;
    if (!read_group(&at, marker, false, 0, error) ||
        (*at && !pw_scan_expected(error, "'and', 'or' or the end of the marker", at)))
        return NULL;
    GString *normal = g_string_new(NULL);
    format_node(normal, node_at(marker, 0), true);
    marker->text = g_string_free(normal, false);
    return g_steal_pointer(&marker);
}

const char *pw_marker_text(const PwMarker *marker)
{
    return marker->text;
}

bool pw_marker_mentions_extra(const PwMarker *marker)
{
    return marker->mentions_extra;
}

static PwMarkerResult result_of(bool truth)
{
    return truth ? PW_MARKER_TRUE : PW_MARKER_FALSE;
}

/* Text has no order, so "<=" means "==" and "<" never holds. */
static PwMarkerResult compare_text(const char *left, PwOperator op, const char *right)
{
    switch (op) {
    case PW_OP_EQUAL:
    case PW_OP_AT_MOST:
    case PW_OP_AT_LEAST:
        return result_of(g_str_equal(left, right));
    case PW_OP_UNEQUAL:
        return result_of(!g_str_equal(left, right));
    case PW_OP_BELOW:
    case PW_OP_ABOVE:
        return PW_MARKER_FALSE;
    case PW_OP_IN:
    case PW_OP_NOT_IN:
        return result_of((strstr(right, left) != NULL) == (op == PW_OP_IN));
    default:
        return PW_MARKER_UNDEFINED;
    }
}

static const char *look_up(const Variable *variable, const PwEnvironment *environment,
                           const char *extra)
{
    const char *field = (const char *)environment + variable->offset;
    if (variable->kind == KIND_EXTRA)
        return extra;
    return variable->kind == KIND_VERSION ? field : *(const char *const *)field;
}

static PwMarkerResult compare(const Node *node, const PwEnvironment *environment, const char *extra)
{
    const Variable *variable = node->left.variable ? node->left.variable : node->right.variable;
    if (!variable || variable->kind == KIND_LOCK_FILE)
        return PW_MARKER_UNDEFINED;
    const char *value = look_up(variable, environment, extra);
    if (node->specifier)
        return result_of(pw_specifier_contains_text(node->specifier, value));
    if (node->left.variable) /* of two variables, pip takes the second one's name for its value */
        return compare_text(value, node->op,
                            node->right.variable ? node->right.variable->name
                                                 : node->right.literal);
    g_autoptr(PwSpecifier) reversed =
        variable->kind == KIND_VERSION ? make_specifier(node->op, value) : NULL;
    return reversed ? result_of(pw_specifier_contains_text(reversed, node->left.literal))
                    : compare_text(node->left.literal, node->op, value);
}

/* No short cut: pip stops at an undefined comparison wherever it stands. */
static PwMarkerResult evaluate(const Node *node, const PwEnvironment *environment,
                               const char *extra)
{
    if (!node->is_group)
        return compare(node, environment, extra);
    bool any = false, all = true;
    for (const Node *member = node + 1; member < node + node->size; member += member->size) {
        PwMarkerResult result = evaluate(member, environment, extra);
        if (result == PW_MARKER_UNDEFINED)
            return result;
        any = any || (member->after_or && all);
        all = (member->after_or || all) && result == PW_MARKER_TRUE;
    }
    return result_of(any || all);
}

PwMarkerResult pw_marker_evaluate(const PwMarker *marker, const PwEnvironment *environment,
                                  const char *extra)
{
    return evaluate(node_at(marker, 0), environment, extra);
}

static bool comparison_may_hold(const Node *node, const PwEnvironment *environment,
                                PwMarkerScope scope)
{
    const Variable *variable = node->left.variable ?: node->right.variable;
    const char *literal = node->left.variable ? node->right.literal : node->left.literal;
    if (!variable || !literal)
        return true;
    if (variable->kind == KIND_EXTRA)
        return !scope.extras || (node->op != PW_OP_EQUAL && node->op != PW_OP_UNEQUAL) ||
               g_strv_contains(scope.extras, literal) == (node->op == PW_OP_EQUAL);
    return (scope.is_any_platform && !g_str_has_prefix(variable->name, "python_")) ||
           compare(node, environment, "") != PW_MARKER_FALSE;
}

/* Markers have no "not", so a comparison that is left open can only help. */
static bool may_hold(const Node *node, const PwEnvironment *environment, PwMarkerScope scope)
{
    if (!node->is_group)
        return comparison_may_hold(node, environment, scope);
    bool all = true;
    for (const Node *member = node + 1; member < node + node->size; member += member->size) {
        if (member->after_or && all)
            return true;
        all = (member->after_or || all) && may_hold(member, environment, scope);
    }
    return all;
}

bool pw_marker_may_hold(const PwMarker *marker, const PwEnvironment *environment,
                        PwMarkerScope scope)
{
    return may_hold(node_at(marker, 0), environment, scope);
}
