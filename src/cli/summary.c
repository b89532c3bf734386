#include "cli/summary.h"

#include "base/text.h"
#include "cli/documents.h"
#include "mirror/commit.h"
#include "mirror/publication.h"

void pw_summary_of_changes(PwCli *cli, const GPtrArray *changes, const char *indent)
{
    PW_FOREACH(const PwChange, change, changes) {
        g_autofree char *text = pw_change_describe(change);
        pw_cli_line(cli, "%s%-10s %s", indent, pw_change_kind_text(change->kind), text);
    }
}

char *pw_summary_describe_files(const PwFileArray *files)
{
    gint64 bytes = 0;
    bool is_complete = true;
    PW_FOREACH(PwFile, file, files) {
        gint64 size = file->size;
        bytes += MAX(size, 0);
        is_complete = is_complete && size >= 0;
    }
    g_autofree char *size = is_complete ? pw_text_size(bytes) : g_strdup("size unknown");
    return g_strdup_printf("%u file%s (%s)", files->len, pw_text_plural(files->len), size);
}

static char *describe_entries(const PwEntryArray *entries)
{
    g_autoptr(PwFileArray) files = pw_entry_array_files(entries);
    return pw_summary_describe_files(files);
}

typedef struct {
    const PwCommit *commit;
    PwEntryArray *added, *removed;
    GPtrArray *changes, *renames, *missed;
} Difference;

static void write_heading(PwCli *cli, const Difference *difference)
{
    const PwCommit *commit = difference->commit;
    bool dry_run = cli->options.dry_run;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *added = describe_entries(difference->added);
    g_autofree char *removed = describe_entries(difference->removed);
    if (commit->retires)
        g_ptr_array_add(parts, g_strdup(dry_run ? "would be retired" : "retired"));
    if (difference->added->len)
        g_ptr_array_add(parts, g_strconcat(dry_run ? "would add " : "added ", added, NULL));
    if (difference->removed->len)
        g_ptr_array_add(parts, g_strconcat(dry_run ? "would remove " : "removed ", removed, NULL));
    if (!dry_run && commit->proposal->next->snapshot != commit->before->snapshot)
        g_ptr_array_add(parts,
                        g_strdup_printf("now at snapshot %u", commit->proposal->next->snapshot));
    if (!parts->len)
        g_ptr_array_add(parts, g_strdup(difference->changes->len ? "would change" : "no change"));
    const PwIndexConfig *config = pw_config_index(cli->config, commit->proposal->next->name);
    if (config && config->frozen && commit->record->filled)
        g_ptr_array_add(parts, g_strdup("frozen"));
    if (commit->proposal->next->hold)
        g_ptr_array_add(parts, g_strdup(config && *config->pins ? "held until its pins change"
                                                                : "held as it is"));
    g_autofree char *text = pw_text_list(parts, G_MAXUINT);
    pw_cli_line(cli, "%s: %s", commit->proposal->next->name, text);
}

static void write_text(PwCli *cli, const Difference *difference)
{
    write_heading(cli, difference);
    pw_summary_of_changes(cli, difference->changes, "  ");
    PW_FOREACH(const PwRename, rename, difference->renames)
        if (pw_entry_array_find_version(difference->added, rename->requested, rename->version))
            pw_cli_line(cli, "  %-10s %s → %s %s (%s)", "renamed", rename->requested,
                        rename->resolved, rename->version, rename->reason);
    PW_FOREACH(const char, missed, difference->missed)
        pw_cli_line(cli, "  %-10s %s", "missed", missed);
    if (!cli->options.dry_run)
        return;
    PW_FOREACH(PwEntry, entry, difference->added)
        pw_cli_line(cli, "  + %s", entry->name->text);
    PW_FOREACH(PwEntry, entry, difference->removed)
        pw_cli_line(cli, "  - %s", entry->name->text);
}

static json_t *make_document(const PwCli *cli, const Difference *difference)
{
    const PwCommit *commit = difference->commit;
    json_t *renames = json_array();
    PW_FOREACH(const PwRename, rename, difference->renames)
        json_array_append_new(renames, json_pack("{ss ss ss ss}", "requested", rename->requested,
                                                 "resolved", rename->resolved, "version",
                                                 rename->version, "reason", rename->reason));
    json_t *object = json_object();
    const PwIndex *now = cli->options.dry_run ? commit->before : commit->proposal->next;
    json_object_set_new(object, "index", pw_json_text(commit->proposal->next->name));
    json_object_set_new(object, "snapshot", json_integer(now->snapshot));
    json_object_set_new(object, "held", json_boolean(commit->proposal->next->hold));
    json_object_set_new(object, "added", pw_document_entries(difference->added));
    json_object_set_new(object, "removed", pw_document_entries(difference->removed));
    json_object_set_new(object, "changes", pw_document_changes(difference->changes));
    json_object_set_new(object, "renames", renames);
    json_object_set_new(object, "missed", pw_document_texts(difference->missed));
    return object;
}

void pw_summary_of_commits(PwCli *cli)
{
    json_object_set_new(cli->document, "dry_run", json_boolean(cli->options.dry_run));
    json_t *indexes = pw_cli_json_array(cli, "indexes");
    PW_FOREACH(const PwCommit, commit, cli->mirror->commits) {
        if (!commit->before || (cli->options.quiet && !cli->options.json))
            continue;
        g_autoptr(PwEntryArray) added =
            pw_index_entries_not_in(commit->proposal->next, commit->before);
        g_autoptr(PwEntryArray) removed =
            pw_index_entries_not_in(commit->before, commit->proposal->next);
        g_autoptr(GPtrArray) changes = pw_changes_between(commit->before, commit->proposal->next);
        g_autoptr(GPtrArray) renames = pw_proposal_renames(commit->proposal);
        g_autoptr(GPtrArray) missed = pw_proposal_missed(commit->proposal);
        Difference difference = {commit, added, removed, changes, renames, missed};
        if (cli->options.json)
            json_array_append_new(indexes, make_document(cli, &difference));
        else
            write_text(cli, &difference);
    }
}

void pw_summary_of_publications(PwCli *cli)
{
    json_t *published = pw_cli_json_array(cli, "published");
    PW_FOREACH(const PwPublication, publication, cli->mirror->publications) {
        const PwPublished *counts = &publication->counts;
        g_autofree char *size = pw_text_size(counts->bytes_sent);
        if (publication->succeeded)
            pw_cli_line(cli, "publish %s: %s %u file%s (%s), %s %u", publication->name,
                        cli->options.dry_run ? "would send" : "sent", counts->sent,
                        pw_text_plural(counts->sent), size,
                        cli->options.dry_run ? "would delete" : "deleted", counts->deleted);
        json_array_append_new(
            published,
            json_pack("{so sb si sI si}", "name", pw_json_text(publication->name), "succeeded",
                      publication->succeeded, "files_sent", (int)counts->sent, "bytes_sent",
                      (json_int_t)counts->bytes_sent, "files_deleted", (int)counts->deleted));
    }
}
