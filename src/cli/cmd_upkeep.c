/* The commands that look after the mirror as a whole. */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/documents.h"
#include "cli/summary.h"
#include "mirror/commit.h"
#include "mirror/publication.h"
#include "ops/gc.h"
#include "ops/init.h"
#include "ops/verify.h"

bool pw_command_init(PwCli *cli, GError **error)
{
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
    if (!pw_init(cli->args[0] ? cli->args[0] : ".", written, error))
        return false;
    json_object_set_new(cli->document, "written", pw_document_texts(written));
    PW_FOREACH(char, path, written)
        pw_cli_line(cli, "wrote %s", (const char *)path);
    g_string_printf(cli->notes, "Edit the pins, then run: pinwheel -c %s sync\n",
                    (const char *)written->pdata[0]);
    return true;
}

bool pw_command_verify(PwCli *cli, GError **error)
{
    PwVerified verified = {0};
    if (!pw_cli_open(cli, error) || !pw_verify(cli->mirror, &verified, error))
        return false;
    g_autofree char *size = pw_text_size(verified.bytes);
    g_autofree char *repaired = g_strdup_printf(", %u repaired", verified.repaired);
    pw_cli_line(cli, "checked %u file%s (%s) and their pages: %u fault%s%s", verified.files,
                pw_text_plural(verified.files), size, verified.faults,
                pw_text_plural(verified.faults), cli->options.repair ? repaired : "");
    json_object_update_new(cli->document,
                           json_pack("{si sI si si}", "files", (int)verified.files, "bytes",
                                     (json_int_t)verified.bytes, "faults", (int)verified.faults,
                                     "repaired", (int)verified.repaired));
    return true;
}

bool pw_command_gc(PwCli *cli, GError **error)
{
    const PwOptions *options = &cli->options;
    if (options->older_than < 0)
        return pw_fail(error, PW_ERROR_USAGE, "--older-than takes 0 days or more");
    g_autoptr(PwFileArray) deleted = pw_file_array_new();
    if (!pw_cli_open(cli, error))
        return false;
    cli->mirror->deletes_unknown = options->unknown;
    if (!pw_gc(cli->mirror, (unsigned)options->older_than, deleted, error))
        return false;
    gint64 bytes = 0;
    PW_FOREACH(PwFile, file, deleted) {
        bytes += file->size;
        pw_cli_line(cli, "- %s", file->name->text);
    }
    g_autofree char *files = pw_summary_describe_files(deleted);
    if (deleted->len)
        pw_cli_line(cli, "%s %s", options->dry_run ? "would delete" : "deleted", files);
    else if (cli->mirror->was_rebuilt)
        pw_cli_line(cli, "nothing is deleted");
    else
        pw_cli_line(cli, "nothing has been unused for %d day%s", options->older_than,
                    pw_text_plural(options->older_than));
    json_object_update_new(cli->document,
                           json_pack("{sb so sI}", "dry_run", options->dry_run, "deleted",
                                     pw_document_files(deleted), "bytes", (json_int_t)bytes));
    return true;
}

bool pw_command_publish(PwCli *cli, GError **error)
{
    cli->destinations = pw_publish_find(cli->config, cli->args, error);
    if (!cli->destinations)
        return false;
    if (!cli->destinations->len)
        return pw_fail(error, PW_ERROR_USAGE, "%s has no [publish NAME] section to publish to",
                       cli->config->path);
    json_object_set_new(cli->document, "dry_run", json_boolean(cli->options.dry_run));
    if (!pw_cli_open(cli, error) || !pw_commit_all(cli->mirror, error))
        return false;
    /* A real run publishes as it finishes, like every command that writes. */
    if (cli->options.dry_run)
        pw_publish_to(cli->mirror, cli->destinations);
    return true;
}
