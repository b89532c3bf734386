#include "pep/specifier.h"

#include "pep/operator.h"
#include "pep/scan.h"

typedef struct {
    PwOperator op;
    bool wildcard;
    PwVersion *version; /* NULL only after "===" */
    char *identity;     /* the text after "===" */
} Clause;

struct PwSpecifier {
    char *text;
    size_t count;
    Clause *clauses;
    /* The solver asks for these two all the time. */
    const PwVersion *exact;
    bool names_prerelease;
};

static void clear_clause(Clause *clause)
{
    pw_version_free(clause->version);
    g_free(clause->identity);
}

void pw_specifier_free(PwSpecifier *specifier)
{
    if (!specifier)
        return;
    for (size_t i = 0; i < specifier->count; i++)
        clear_clause(&specifier->clauses[i]);
    g_free(specifier->clauses);
    g_free(specifier->text);
    g_free(specifier);
}

static bool read_identity(const char **at, Clause *clause, GError **error)
{
    size_t length = strcspn(*at, " \t\n\v\f\r,;)");
    if (length == 0)
        return pw_scan_expected(error, "a version after '==='", *at);
    clause->identity = g_strndup(*at, length);
    clause->version = pw_version_parse(clause->identity, NULL);
    *at += length;
    return true;
}

/* Why the operator cannot take this version, or NULL. */
static const char *misfit(const Clause *clause)
{
    const PwVersion *version = clause->version;
    bool equality = clause->op == PW_OP_EQUAL || clause->op == PW_OP_UNEQUAL;
    bool local = pw_version_has(version, PW_VERSION_LOCAL);
    if (clause->wildcard && !equality)
        return "'.*' can only follow == or !=";
    if (clause->wildcard &&
        (local || pw_version_is_prerelease(version) || pw_version_has(version, PW_VERSION_POST)))
        return "'.*' can only follow plain numbers, as in ==13.0.*";
    if (local && !equality)
        return "a local version such as +cu130 can only follow == or !=";
    if (clause->op == PW_OP_COMPATIBLE && pw_version_length(version) < 2)
        return "~= needs at least two numbers, as in ~=13.0";
    return NULL;
}

static bool read_version(const char **at, Clause *clause, GError **error)
{
    const char *start = *at;
    clause->version = pw_version_scan(at);
    clause->wildcard = clause->version && pw_scan_text(at, ".*");
    if (!clause->version || !strchr(" \t\n\v\f\r,;)<>=~[@", **at)) {
        char what[sizeof "a version after '==='"];
        g_snprintf(what, sizeof what, "a version after '%s'", pw_operator_text(clause->op));
        return pw_scan_expected(error, what, start);
    }
    const char *reason = misfit(clause);
    return !reason || pw_fail(error, PW_ERROR_INVALID, "%s", reason);
}

static Clause *add_clause(PwSpecifier *specifier)
{
    size_t count = specifier->count++;
    if ((count & (count - 1)) == 0) /* the room doubles at each power of two */
        specifier->clauses = g_renew(Clause, specifier->clauses, MAX(1, 2 * count));
    specifier->clauses[count] = (Clause){0};
    return &specifier->clauses[count];
}

static bool read_clause(const char **at, PwSpecifier *specifier, GError **error)
{
    Clause *clause = add_clause(specifier);
    if (!pw_operator_scan(at, &clause->op))
        return pw_scan_expected(error, "an operator such as == or >=", *at);
    pw_scan_spaces(at);
    if (!(clause->op == PW_OP_IDENTICAL ? read_identity : read_version)(at, clause, error))
        return false;
    if ((clause->op == PW_OP_EQUAL || clause->op == PW_OP_IDENTICAL) && !clause->wildcard)
        specifier->exact = specifier->exact ?: clause->version;
    if (clause->op != PW_OP_UNEQUAL && clause->version)
        specifier->names_prerelease |= pw_version_is_prerelease(clause->version);
    return true;
}

/* What lies between `start` and `end`, less spaces and stray commas. */
static char *compact(const char *start, const char *end)
{
    char *text = g_malloc((size_t)(end - start) + 1);
    char *out = text;
    for (pw_scan_spaces(&start); start < end; start++, pw_scan_spaces(&start))
        if (*start != ',' || (out > text && out[-1] != ','))
            *out++ = *start;
    if (out > text && out[-1] == ',')
        out--;
    *out = '\0';
    return text;
}

PwSpecifier *pw_specifier_scan(const char **at, GError **error)
{
    g_autoptr(PwSpecifier) specifier = g_new0(PwSpecifier, 1);
    const char *start = *at;
    for (bool more = true; more && **at && strchr("=!~<>", **at); pw_scan_blanks(at)) {
        if (!read_clause(at, specifier, error))
            return NULL;
        pw_scan_blanks(at);
        more = pw_scan_char(at, ',');
    }
    specifier->text = compact(start, *at);
    return g_steal_pointer(&specifier);
}

PwSpecifier *pw_specifier_parse(const char *text, GError **error)
{
    g_autoptr(PwSpecifier) specifier = g_new0(PwSpecifier, 1);
    const char *at = text;
    do {
        pw_scan_spaces(&at);
        if (*at && *at != ',' && !read_clause(&at, specifier, error))
            return NULL;
        pw_scan_spaces(&at);
    } while (pw_scan_char(&at, ','));
    if (*at) {
        pw_scan_expected(error, "a comma", at);
        return NULL;
    }
    specifier->text = compact(text, at);
    return g_steal_pointer(&specifier);
}

static bool append_if_valid(GString *clauses, const char *op, const char *version, const char *tail)
{
    g_autofree char *clause = g_strconcat(op, version, tail, NULL);
    g_autoptr(PwSpecifier) parsed = pw_specifier_parse(clause, NULL);
    if (parsed)
        g_string_append_printf(clauses, "%s,", clause);
    return parsed != NULL;
}

/* Takes the version's "*", ".*", ".x" or final "." off it. */
static void append_repaired(GString *clauses, const char *op, char *version)
{
    if (append_if_valid(clauses, op, version, ""))
        return;
    size_t length = strlen(version);
    while (length > 0 && strchr("*xX.+", version[length - 1]))
        version[--length] = '\0';
    if (g_str_equal(op, "==") || g_str_equal(op, "=") || g_str_equal(op, "!="))
        append_if_valid(clauses, *op == '!' ? "!=" : "==", version, ".*");
    else if (g_str_equal(op, "<") || g_str_equal(op, ">"))
        append_if_valid(clauses, op, version, "");
    else if (!strchr(op, '<')) /* none, ">=", "=>" or "~=": each means "from here on" */
        append_if_valid(clauses, ">=", version, "");
}

static char *take_span(const char **at, size_t length)
{
    char *span = g_strndup(*at, length);
    *at += length;
    *at += strspn(*at, " \t\r\n'\"");
    return span;
}

PwSpecifier *pw_specifier_parse_lenient(const char *text)
{
    PwSpecifier *specifier = pw_specifier_parse(text, NULL);
    if (specifier)
        return specifier;
    g_autoptr(GString) clauses = g_string_new(NULL);
    for (const char *at = text; *at; at += strspn(at, ",")) {
        g_autofree char *op = take_span(&at, strspn(at, "=!~<>"));
        g_autofree char *version = take_span(&at, strcspn(at, "=!~<>, \t\r\n'\""));
        append_repaired(clauses, op, version);
    }
    return pw_specifier_parse(clauses->str, NULL);
}

const char *pw_specifier_text(const PwSpecifier *specifier)
{
    return specifier->text;
}

static bool is_equal(const Clause *clause, const PwVersion *version)
{
    const PwVersion *named = clause->version;
    if (clause->wildcard)
        return pw_version_same_prefix(version, named, pw_version_length(named));
    bool local = pw_version_has(named, PW_VERSION_LOCAL);
    return pw_version_compare_through(version, named, local ? PW_VERSION_LOCAL : PW_VERSION_DEV) ==
           0;
}

/* "<2" leaves out the pre-releases of 2 itself. */
static bool is_below(const PwVersion *named, const PwVersion *version)
{
    PwVersionSegment last = PW_VERSION_RELEASE;
    if (pw_version_is_prerelease(named))
        last = PW_VERSION_DEV;
    else if (pw_version_has(named, PW_VERSION_POST))
        last = PW_VERSION_POST;
    return pw_version_compare_through(version, named, last) < 0;
}

/* ">2" leaves out the post-releases and local versions of 2 itself. */
static bool is_above(const PwVersion *named, const PwVersion *version)
{
    bool finer = pw_version_has(named, PW_VERSION_POST) || pw_version_has(named, PW_VERSION_DEV);
    return pw_version_compare_through(version, named, finer ? PW_VERSION_DEV : PW_VERSION_PRE) > 0;
}

static bool clause_contains(const Clause *clause, const PwVersion *version, const char *text)
{
    const PwVersion *named = clause->version;
    if (clause->op != PW_OP_IDENTICAL && !version)
        return false;
    switch (clause->op) {
    case PW_OP_IDENTICAL:
        return g_ascii_strcasecmp(clause->identity, text) == 0;
    case PW_OP_EQUAL:
        return is_equal(clause, version);
    case PW_OP_UNEQUAL:
        return !is_equal(clause, version);
    case PW_OP_COMPATIBLE:
        return pw_version_compare(version, named) >= 0 &&
               pw_version_same_prefix(version, named, pw_version_length(named) - 1);
    case PW_OP_AT_MOST:
        return pw_version_compare_through(version, named, PW_VERSION_DEV) <= 0;
    case PW_OP_AT_LEAST:
        return pw_version_compare(version, named) >= 0;
    case PW_OP_BELOW:
        return is_below(named, version);
    case PW_OP_ABOVE:
        return is_above(named, version);
    default:
        return false;
    }
}

static bool all_contain(const PwSpecifier *specifier, const PwVersion *version, const char *text)
{
    for (size_t i = 0; i < specifier->count; i++)
        if (!clause_contains(&specifier->clauses[i], version, text))
            return false;
    return true;
}

bool pw_specifier_contains(const PwSpecifier *specifier, const PwVersion *version)
{
    return all_contain(specifier, version, pw_version_text(version));
}

bool pw_specifier_contains_text(const PwSpecifier *specifier, const char *text)
{
    g_autoptr(PwVersion) version = pw_version_parse(text, NULL);
    return all_contain(specifier, version, text);
}

/* What a clause contains, or for "!=" leaves out, is one run that has or borders on its version. */
bool pw_specifier_is_uniform(const PwSpecifier *specifier, const PwVersion *low,
                             const PwVersion *high)
{
    for (size_t i = 0; i < specifier->count; i++) {
        const Clause *clause = &specifier->clauses[i];
        if (clause->version && pw_version_compare(low, clause->version) <= 0 &&
            pw_version_compare(high, clause->version) >= 0)
            return false;
        if (clause_contains(clause, low, pw_version_text(low)) !=
            clause_contains(clause, high, pw_version_text(high)))
            return false;
    }
    return true;
}

bool pw_specifier_names_prerelease(const PwSpecifier *specifier)
{
    return specifier->names_prerelease;
}

const PwVersion *pw_specifier_exact(const PwSpecifier *specifier)
{
    return specifier->exact;
}

const PwVersion *pw_specifier_anchor(const PwSpecifier *specifier)
{
    for (size_t i = 0; i < specifier->count; i++)
        if (specifier->clauses[i].version)
            return specifier->clauses[i].version;
    return NULL;
}
