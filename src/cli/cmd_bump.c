/* bump. Its summary is Markdown, with a first line that can be a commit's subject. */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/documents.h"
#include "mirror/lookup.h"
#include "ops/bump.h"

#include <stdio.h>
#include <unistd.h>

#define MOST_INDEXES_NAMED 3

static GPtrArray *names_of(const GPtrArray *indexes, const GPtrArray *except)
{
    GPtrArray *names = g_ptr_array_new();
    PW_FOREACH(const PwIndexConfig, index, indexes)
        if (!except || !g_ptr_array_find((GPtrArray *)except, index, NULL))
            g_ptr_array_add(names, index->name);
    return names;
}

static const char *project_of(const PwMove *move)
{
    return move->pin->requirement->project;
}

static const char *version_after(const PwMove *move)
{
    return move->chosen ? move->chosen->spelling : pw_version_text(pw_move_current(move));
}

static void write_subject(GString *summary, const GPtrArray *indexes, const PwMoveArray *moved)
{
    g_autoptr(GPtrArray) names = names_of(indexes, NULL);
    g_autofree char *where = pw_text_list(names, MOST_INDEXES_NAMED);
    if (moved->len == 0)
        g_string_append_printf(summary, "No pin moves in %s.\n", where);
    else if (moved->len == 1)
        g_string_append_printf(summary, "Bump %s to %s in %s\n\n", project_of(moved->pdata[0]),
                               version_after(moved->pdata[0]), where);
    else
        g_string_append_printf(summary, "Bump %u pins in %s\n\n", moved->len, where);
}

static json_t *write_moved(GString *summary, const GPtrArray *indexes, const PwMove *move)
{
    const char *from = pw_version_text(pw_move_current(move));
    g_autoptr(GPtrArray) all = names_of(move->indexes, NULL);
    g_autoptr(GPtrArray) others = names_of(move->indexes, indexes);
    g_autofree char *sharers = pw_text_list(others, G_MAXUINT);
    g_string_append_printf(summary, "- %s %s → %s (%s%s%s)\n", project_of(move), from,
                           version_after(move), move->pin->place,
                           others->len ? ", shared with " : "", sharers);
    return json_pack("{ss so ss ss so}", "project", project_of(move), "place",
                     pw_json_text(move->pin->place), "from", from, "to", version_after(move),
                     "indexes", pw_document_texts(all));
}

/* The JSON has every newer release. The text has only the newest for each kind of obstacle. */
static json_t *write_left(GString *summary, const PwMove *move)
{
    g_string_append_printf(summary, "- %s %s at %s (%s)\n", project_of(move),
                           move->chosen ? "stops" : "stays", version_after(move), move->pin->place);
    json_t *releases = json_array();
    unsigned shown = 0;
    PW_FOREACH(const PwNewer, newer, move->newer) {
        if (newer == move->chosen)
            break;
        json_array_append_new(releases,
                              json_pack("{ss ss so}", "version", pw_version_text(newer->version),
                                        "obstacle", pw_obstacle_name(newer->obstacle), "message",
                                        pw_json_text(newer->why)));
        if (shown & 1U << newer->obstacle)
            continue;
        shown |= 1U << newer->obstacle;
        g_autoptr(GString) why = g_string_new(newer->why);
        g_string_replace(why, "\n", "\n    - ", 0);
        g_string_append_printf(summary, "  - %s: %s\n", newer->spelling, why->str);
    }
    g_autoptr(GPtrArray) all = names_of(move->indexes, NULL);
    return json_pack("{ss so ss so so}", "project", project_of(move), "place",
                     pw_json_text(move->pin->place), "version", version_after(move), "indexes",
                     pw_document_texts(all), "newer", releases);
}

static void write_summary(PwCli *cli, const GPtrArray *indexes, const PwMoves *moves,
                          GString *summary)
{
    g_autoptr(PwMoveArray) moved = pw_move_array_borrowing();
    PW_FOREACH(PwMove, move, moves->all)
        if (move->chosen)
            pw_move_array_append(moved, move);
    write_subject(summary, indexes, moved);
    json_t *documents = pw_cli_json_array(cli, "moved");
    PW_FOREACH(const PwMove, move, moved)
        json_array_append_new(documents, write_moved(summary, indexes, move));

    documents = pw_cli_json_array(cli, "left");
    PW_FOREACH(const PwMove, move, moves->all) {
        if (!move->newer->len || move->newer->pdata[0] == move->chosen)
            continue;
        if (!json_array_size(documents))
            g_string_append(summary, "\nNewer releases that were left:\n\n");
        json_array_append_new(documents, write_left(summary, move));
    }
}

static void write_locks(PwCli *cli, const PwMoves *moves, GString *summary)
{
    json_t *locks = pw_cli_json_array(cli, "locks");
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(const PwMovedIndex, index, moves->indexes)
        PW_FOREACH(const PwPinList, list, index->is_asked ? index->lists : NULL) {
            if (!list->lock_tool || !g_hash_table_add(seen, list->name))
                continue;
            g_string_append_printf(summary, "\n%s is a lock file, and is left to %s.\n", list->name,
                                   list->lock_tool);
            json_array_append_new(locks, pw_json_text(list->name));
        }
}

/* `patch` needs the file's own tabs and carriage returns. A terminal gets them as escapes. */
static void print_diff(PwCli *cli, const GString *diff)
{
    cli->results_are_a_file = true;
    if (isatty(STDOUT_FILENO))
        g_string_append(cli->results, diff->str);
    else if (!cli->options.json)
        fputs(diff->str, stdout);
}

bool pw_command_bump(PwCli *cli, GError **error)
{
    g_autoptr(GPtrArray) indexes = pw_lookup_pattern(cli->config, cli->args[0], error);
    PwOpening opening = {.command = cli->command->name,
                         .access = PW_ACCESS_DRY_RUN,
                         .arguments = cli->args,
                         .offline = cli->options.offline,
                         .events = cli->events};
    cli->mirror = indexes ? pw_mirror_open(cli->config, &opening, cli->problems, error) : NULL;
    PwBumpRequest request = {indexes, cli->args + 1, cli->options.dry_run};
    g_auto(PwBump) bump = {0};
    if (!cli->mirror || !pw_bump(cli->mirror, &request, &bump, error))
        return false;

    json_object_set_new(cli->document, "dry_run", json_boolean(request.dry_run));
    g_autoptr(GString) summary = g_string_new(NULL);
    write_summary(cli, indexes, bump.moves, summary);
    write_locks(cli, bump.moves, summary);
    json_object_set_new(cli->document, "pin_files", pw_document_texts(bump.files));
    json_object_set_new(cli->document, "summary", pw_json_text(summary->str));
    json_object_set_new(cli->document, "diff", pw_json_text(bump.diff->str));
    g_string_append(request.dry_run ? cli->notes : cli->results, summary->str);
    if (request.dry_run)
        print_diff(cli, bump.diff);
    return true;
}
