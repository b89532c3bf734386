#include "cli/patterns.h"

#include "base/text.h"
#include "cli/commands.h"
#include "mirror/commit.h"
#include "mirror/lookup.h"

/* "INDEX@SNAPSHOT" in its two parts. */
typedef struct {
    char *name;
    const char *snapshot; /* from the "@" on, or "" */
} Reference;

static void clear_reference(Reference *reference)
{
    g_free(reference->name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reference, clear_reference)

static Reference split_reference(const char *text)
{
    size_t length = strcspn(text, "@");
    bool has_slash = length && text[length - 1] == '/';
    return (Reference){g_strndup(text, length - has_slash), text + length};
}

static unsigned count_stars(const char *name)
{
    unsigned count = 0;
    for (; *name; name++)
        count += *name == '*';
    return count;
}

/* `other`, with each "*" replaced by what the same one of `pattern` matches in `name`. */
static char *paired_name(const char *pattern, const char *name, const char *other)
{
    g_autofree char *escaped = g_regex_escape_string(pattern, -1);
    g_autoptr(GString) expression = g_string_new(escaped);
    g_string_replace(expression, "\\*", "(.*)", 0);
    g_string_replace(expression, "\\?", ".", 0);
    g_string_append_c(expression, '$');
    g_auto(GStrv) matched = g_regex_split_simple(expression->str, name, G_REGEX_ANCHORED, 0);
    g_auto(GStrv) parts = g_strsplit(other, "*", -1);
    GString *paired = g_string_new(parts[0]);
    for (unsigned i = 1; parts[i]; i++)
        g_string_append_printf(paired, "%s%s", i < g_strv_length(matched) ? matched[i] : "",
                               parts[i]);
    return g_string_free(paired, false);
}

static GPtrArray *find_unconfigured(PwCli *cli, const char *pattern, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    PW_FOREACH(const PwIndexRecord, record, cli->mirror->records)
        if (g_pattern_match_simple(pattern, record->index->name) &&
            !pw_config_index(cli->config, record->index->name))
            g_ptr_array_add(names, record->index->name);
    if (!names->len)
        pw_fail(error, PW_ERROR_USAGE, "no index that has left the config matches '%s'", pattern);
    return names->len ? g_steal_pointer(&names) : NULL;
}

static GPtrArray *find_matches(PwCli *cli, const char *pattern, GError **error)
{
    if (cli->command->pattern == PW_PATTERN_LEFT)
        return find_unconfigured(cli, pattern, error);
    g_autoptr(GPtrArray) indexes = pw_lookup_pattern(cli->config, pattern, error);
    GPtrArray *names = indexes ? g_ptr_array_new() : NULL;
    PW_FOREACH(const PwIndexConfig, index, indexes)
        g_ptr_array_add(names, index->name);
    return names;
}

/* The arguments for one index. If `only` is given, it replaces all that follow the index. */
static char **arguments_for(const PwCli *cli, const char *name, const char *only)
{
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    g_auto(Reference) first = split_reference(cli->args[0]);
    g_autofree char *own = g_strconcat(name, first.snapshot, NULL);
    g_strv_builder_add(args, own);
    char **later = cli->args + 1;
    if (cli->command->pattern == PW_PATTERN_PAIRS) {
        g_auto(Reference) second = split_reference(*later++);
        g_autofree char *paired = paired_name(first.name, name, second.name);
        g_autofree char *other = g_strconcat(paired, second.snapshot, NULL);
        g_strv_builder_add(args, other);
    }
    if (only)
        g_strv_builder_add(args, only);
    else
        g_strv_builder_addv(args, (const char **)later);
    return g_strv_builder_end(args);
}

/* A command that reads gives each index's answer under its name. */
static void collect_answer(PwCli *cli, const PwCli *part)
{
    bool is_pair = cli->command->pattern == PW_PATTERN_PAIRS;
    if (cli->results->len)
        g_string_append_c(cli->results, '\n');
    pw_cli_line(cli, "== %s%s%s", part->args[0], is_pair ? " " : "", is_pair ? part->args[1] : "");
    g_string_append_printf(cli->results, "%s%s", part->results->str, part->notes->str);
    g_auto(Reference) first = split_reference(part->args[0]);
    json_object_set_new(part->document, "index", pw_json_text(first.name));
    json_t *matches = json_object_get(cli->document, "matches");
    json_array_append(matches ? matches : pw_cli_json_array(cli, "matches"), part->document);
}

static bool run_for_index(PwCli *cli, const char *name, const char *only, GError **error)
{
    g_auto(GStrv) args = arguments_for(cli, name, only);
    g_autoptr(json_t) document = json_object();
    g_autoptr(GString) results = g_string_new(NULL);
    g_autoptr(GString) notes = g_string_new(NULL);
    PwCli part = *cli;
    part.args = args;
    part.document = document;
    part.results = results;
    part.notes = notes;
    if (!cli->command->run(&part, error))
        return false;
    if (part.results_are_a_file)
        return pw_fail(error, PW_ERROR_USAGE,
                       "that format is one file for one index\n"
                       "name the index in place of '%s'",
                       cli->args[0]);
    if (!cli->command->only_proposes)
        collect_answer(cli, &part);
    return true;
}

/* An index that does not have `wanted` is passed over, but one of them must have it. */
static bool run_where_had(PwCli *cli, const GPtrArray *names, const char *wanted, GError **error)
{
    g_autoptr(GError) first_failure = NULL;
    g_autoptr(GPtrArray) without = g_ptr_array_new();
    PW_FOREACH(char, name, names) {
        g_autoptr(GError) failure = NULL;
        if (run_for_index(cli, name, wanted, &failure))
            continue;
        if (!pw_error_is(failure, PW_ERROR_USAGE))
            return pw_fail_with(error, g_steal_pointer(&failure));
        g_ptr_array_add(without, name);
        if (!first_failure)
            first_failure = g_steal_pointer(&failure);
    }
    if (without->len == names->len)
        return pw_fail_with(error, g_steal_pointer(&first_failure));
    g_autofree char *list = pw_text_list(without, G_MAXUINT);
    if (without->len)
        g_string_append_printf(cli->notes, "%s is not in %s.\n", wanted, list);
    return true;
}

static bool run_for_pattern(PwCli *cli, const char *pattern, GError **error)
{
    g_autoptr(GPtrArray) names = find_matches(cli, pattern, error);
    if (!names)
        return false;
    if (cli->command->pattern == PW_PATTERN_WHERE_HAD) {
        for (char **wanted = cli->args + 1; *wanted; wanted++)
            if (!run_where_had(cli, names, *wanted, error))
                return false;
        return true;
    }
    PW_FOREACH(const char, name, names)
        if (!run_for_index(cli, name, NULL, error))
            return false;
    return true;
}

static bool check_pair(const PwCli *cli, const char *first, GError **error)
{
    g_auto(Reference) second = split_reference(cli->args[1]);
    return count_stars(first) == count_stars(second.name) ||
           pw_fail(error, PW_ERROR_USAGE,
                   "'%s' and '%s' cannot be paired\n"
                   "give both as many '*', as in 'test/*' 'stable/*'",
                   first, second.name);
}

/* Format 1 allowed "*" in a name, and such an index must stay within reach. */
static bool is_stored_name(const PwMirror *mirror, const char *name)
{
    PW_FOREACH(const PwIndexRecord, record, mirror->records)
        if (g_str_equal(record->index->name, name))
            return true;
    return false;
}

bool pw_cli_run(PwCli *cli, GError **error)
{
    const PwCommand *command = cli->command;
    g_auto(Reference) first = split_reference(command->pattern && *cli->args ? *cli->args : "");
    bool is_pattern = strchr(first.name, '*') != NULL;
    if ((is_pattern || command->resumes) && !pw_cli_open(cli, error))
        return false;
    if (command->resumes && pw_mirror_resumes(cli->mirror))
        return pw_commit_all(cli->mirror, error);
    is_pattern = is_pattern && !is_stored_name(cli->mirror, first.name);
    if (command->pattern == PW_PATTERN_PAIRS && (is_pattern || strchr(cli->args[1], '*')) &&
        !check_pair(cli, first.name, error))
        return false;
    if (is_pattern ? !run_for_pattern(cli, first.name, error) : !command->run(cli, error))
        return false;
    if (!command->only_proposes)
        return true;
    return is_pattern && !command->keeps_going ? pw_commit_all_or_nothing(cli->mirror, error)
                                               : pw_commit_all(cli->mirror, error);
}
