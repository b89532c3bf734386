#include "base/text.h"
#include "cli/commands.h"
#include "cli/documents.h"
#include "mirror/finish.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

void pw_cli_line(PwCli *cli, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    g_string_append_c(g_string_append(cli->results, g_strdelimit(line, "\n", ' ')), '\n');
}

json_t *pw_cli_json_array(PwCli *cli, const char *key)
{
    json_t *array = json_array();
    json_object_set_new(cli->document, key, array);
    return array;
}

bool pw_cli_has_colour(void)
{
    const char *no_color = g_getenv("NO_COLOR");
    return isatty(STDERR_FILENO) && !(no_color && *no_color) && g_strcmp0(g_getenv("TERM"), "dumb");
}

static bool is_news(const PwCli *cli, const PwProblem *problem)
{
    g_autofree char *key = pw_problem_key(problem->index, problem->message);
    return problem->severity == PW_SEVERITY_ERROR || !cli->mirror ||
           !g_hash_table_contains(cli->mirror->known_warnings, key);
}

static void print_problem(const PwCli *cli, const PwProblem *problem, const GPtrArray *indexes)
{
    g_autoptr(GString) text = g_string_new(problem->message);
    g_autofree char *names = pw_text_list(indexes, G_MAXUINT);
    if (indexes->len && cli->config && cli->config->indexes->len > 1 && !strstr(text->str, names))
        g_string_append_printf(text, "\nin %s", names);
    g_autofree char *code = g_strdup_printf(" [%s]", pw_problem_code_name(problem->code));
    g_string_insert(text, (gssize)strcspn(text->str, "\n"), code);
    g_string_replace(text, "\n", "\n  ", 0);
    g_autofree char *shown = pw_text_printable(text->str);
    const char *colour = problem->severity == PW_SEVERITY_ERROR ? "\033[1;31m" : "\033[1;33m";
    bool coloured = pw_cli_has_colour();
    fprintf(stderr, "%s%s:%s %s\n", coloured ? colour : "", pw_severity_text(problem->severity),
            coloured ? "\033[0m" : "", shown);
}

/* Indexes that share a pin list share its problems; each is printed once. */
static void print_problems(const PwCli *cli, PwSeverity severity)
{
    g_autoptr(GHashTable) indexes_by_message =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    PW_FOREACH(PwProblem, problem, cli->problems) {
        if (problem->severity != severity || (cli->options.quiet && !is_news(cli, problem)))
            continue;
        GPtrArray *indexes = g_hash_table_lookup(indexes_by_message, problem->message);
        if (!indexes) {
            indexes = g_ptr_array_new();
            g_hash_table_insert(indexes_by_message, problem->message, indexes);
            g_ptr_array_add(distinct, problem);
        }
        if (problem->index &&
            !g_ptr_array_find_with_equal_func(indexes, problem->index, g_str_equal, NULL))
            g_ptr_array_add(indexes, problem->index);
    }
    PW_FOREACH(const PwProblem, problem, distinct)
        print_problem(cli, problem, g_hash_table_lookup(indexes_by_message, problem->message));
}

static void print_document(const PwCli *cli, int exit_code)
{
    g_autoptr(json_t) document =
        json_pack("{so si so}", "command", pw_json_text(cli->command ? cli->command->name : NULL),
                  "exit_code", exit_code, "problems", pw_document_problems(cli->problems));
    json_object_update(document, cli->document);
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    putchar('\n');
}

static void print_text(const GString *text, FILE *stream)
{
    g_autofree char *shown = pw_text_printable(text->str);
    fputs(shown, stream);
}

int pw_cli_print(PwCli *cli, int exit_code)
{
    print_problems(cli, PW_SEVERITY_WARNING);
    print_problems(cli, PW_SEVERITY_ERROR);
    if (cli->options.json)
        print_document(cli, exit_code);
    else if (!cli->options.quiet || cli->results_are_a_file)
        print_text(cli->results, stdout);
    /* A reader that has had enough, as `head` does, is no failure. A full disk is. */
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE) {
        fprintf(stderr, "error: cannot write the results: %s\n", g_strerror(errno));
        return MAX(exit_code, PW_EXIT_FAILED);
    }
    if (!cli->options.quiet && !cli->options.json)
        print_text(cli->notes, stderr);
    return exit_code;
}
