#include "cli/commands.h"
#include "cli/documents.h"
#include "cli/summary.h"
#include "db/purges.h"
#include "ops/purge.h"

static GPtrArray *make_urls(const char *public_url, const GPtrArray *paths)
{
    GPtrArray *urls = g_ptr_array_new_with_free_func(g_free);
    PW_FOREACH(const char, path, paths) {
        g_autofree char *escaped = g_uri_escape_string(path, "/", false);
        g_ptr_array_add(urls, g_strconcat(public_url ?: "", "/", escaped, NULL));
    }
    return urls;
}

static void write_purge(PwCli *cli, const PwPurged *purged, const GPtrArray *urls)
{
    bool dry_run = cli->options.dry_run;
    g_autofree char *files = pw_summary_describe_files(purged->deleted);
    pw_cli_line(cli, "%s %s, and %s %s", dry_run ? "would block" : "blocked", purged->requirement,
                dry_run ? "delete" : "deleted", files);
    if (urls->len)
        pw_cli_line(cli, "clear these from any CDN or proxy:");
    else if (!cli->mirror->was_rebuilt)
        g_string_printf(cli->notes, "This mirror never had a file of %s.\n", purged->requirement);
    PW_FOREACH(const char, url, urls)
        pw_cli_line(cli, "  %s", url);
}

bool pw_command_purge(PwCli *cli, GError **error)
{
    const PwOptions *options = &cli->options;
    g_autofree char *reason =
        options->reason && *options->reason
            ? g_strdelimit(g_utf8_make_valid(options->reason, -1), "\r\n", ' ')
            : NULL;
    g_auto(PwPurged) purged = {0};
    if (!pw_cli_open(cli, error) || !(options->undo ? pw_purge_undo : pw_purge)(
                                        cli->mirror, cli->args[0], reason, &purged, error))
        return false;
    g_autoptr(GPtrArray) urls = make_urls(cli->config->public_url, purged.paths);
    if (options->undo)
        pw_cli_line(cli, "%s the purge of %s; a sync fetches what is pinned or needed",
                    options->dry_run ? "would lift" : "lifted", purged.requirement);
    else
        write_purge(cli, &purged, urls);
    json_int_t bytes = 0;
    PW_FOREACH(PwFile, file, purged.deleted)
        bytes += MAX(file->size, 0);
    json_object_update_new(cli->document,
                           json_pack("{ss so sb sI so so}", "requirement", purged.requirement,
                                     "reason", pw_json_text(reason), "undo", options->undo, "bytes",
                                     bytes, "deleted", pw_document_files(purged.deleted), "urls",
                                     pw_document_texts(urls)));
    return true;
}

void pw_log_purge(PwCli *cli, gint64 run, json_t *object)
{
    g_autoptr(PwPurgeRecord) purge = pw_db_load_purge(cli->mirror->db, run);
    if (!purge)
        return;
    pw_cli_line(cli, "  %s %s%s%s", purge->is_undo ? "lifted the purge of" : "purged",
                purge->requirement, purge->reason ? ": " : "", purge->reason ?: "");
    json_object_set_new(object, "purge",
                        json_pack("{so so sb}", "requirement", pw_json_text(purge->requirement),
                                  "reason", pw_json_text(purge->reason), "undo", purge->is_undo));
}
