#include "base/toml.h"

extern "C" {
#include "base/error.h"
}

#include <toml++/toml.h>

/* The last character of the string or comment that starts at `at`, or of the text. */
static const char *skip_quoted(const char *at)
{
    if (*at == '#')
        return at + strcspn(at, "\n") - 1;
    const char quote = *at;
    const bool is_long = at[1] == quote && at[2] == quote;
    for (at += is_long ? 3 : 1; *at; at++) {
        if (*at == '\\' && quote == '"' && at[1])
            at++;
        else if (!is_long && (*at == quote || *at == '\n'))
            return at;
        else if (*at == quote && at[1] == quote && at[2] == quote && at[3] != quote)
            return at + 2;
    }
    return at - 1;
}

/* toml++ 3.3 has no limit on dotted keys, and recurses once for each part. */
static const char *find_too_deep(const char *at)
{
    for (int brackets = 0, dots = 0; *(at += strcspn(at, "\"'#[]{}.=,\n")); at++) {
        if (strchr("\"'#", *at)) {
            at = skip_quoted(at);
            continue;
        }
        dots = *at == '.' ? dots + 1 : 0;
        brackets += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (brackets > PW_TOML_MAX_DEPTH || dots >= PW_TOML_MAX_DEPTH)
            return at;
    }
    return nullptr;
}

static json_t *convert(const toml::node &node, GHashTable *lines)
{
    json_t *value = nullptr;
    if (const auto *table = node.as_table()) {
        value = json_object();
        for (const auto &[key, member] : *table)
            json_object_set_new_nocheck(value, key.data(), convert(member, lines));
    } else if (const auto *array = node.as_array()) {
        value = json_array();
        for (const auto &item : *array)
            json_array_append_new(value, convert(item, lines));
    } else if (const auto *text = node.as_string()) {
        value = json_string_nocheck(text->get().c_str());
    } else if (const auto *number = node.as_integer()) {
        return json_integer(number->get());
    } else {
        return node.is_boolean() ? json_boolean(node.as_boolean()->get()) : json_null();
    }
    if (lines)
        g_hash_table_insert(lines, value, GUINT_TO_POINTER(node.source().begin.line));
    return value;
}

json_t *pw_toml_parse(const char *text, const char *name, GHashTable *lines, GError **error)
{
    if (const char *deep = find_too_deep(text)) {
        unsigned line = 1;
        for (const char *at = text; at < deep; at++)
            line += *at == '\n';
        pw_fail(error, PW_ERROR_INVALID, "%s:%u: the nesting is past the limit of %d levels", name,
                line, PW_TOML_MAX_DEPTH);
        return nullptr;
    }
    try {
        return convert(toml::parse(text), lines);
    } catch (const toml::parse_error &failure) {
        pw_fail(error, PW_ERROR_INVALID, "%s:%u: this is not valid TOML: %s", name,
                failure.source().begin.line, failure.what());
        return nullptr;
    }
}
