#include "base/text.h"
#include "cli/commands.h"
#include "cli/documents.h"
#include "cli/table.h"
#include "mirror/lookup.h"
#include "ops/requirements.h"

static char *describe_notes(PwEntry *entry)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    const char *yanked = pw_entry_yanked(entry);
    if (pw_entry_alias_of(entry))
        g_ptr_array_add(notes, g_strconcat("alias of ", pw_entry_alias_of(entry), NULL));
    if (entry->origin == PW_ORIGIN_LOCAL)
        g_ptr_array_add(notes, g_strdup("added by hand"));
    if (yanked)
        g_ptr_array_add(notes, g_strconcat("yanked", *yanked ? ": " : "", yanked, NULL));
    return pw_text_list(notes, G_MAXUINT);
}

static void list_releases(PwCli *cli, const PwIndex *index, PwTable *table)
{
    json_t *releases = pw_cli_json_array(cli, "releases");
    g_autoptr(PwEntryArray) entries = pw_index_entries(index);
    pw_table_row(table, "PROJECT", "VERSION", "FILES", "SIZE", "NOTES", NULL);
    for (unsigned start = 0, end = 0; start < entries->len; start = end) {
        PwEntry *first = entries->pdata[start];
        const char *version = pw_version_text(first->name->version);
        json_t *documents = json_array();
        gint64 bytes = 0;
        end = pw_entry_array_release_end(entries, start);
        for (unsigned i = start; i < end; i++) {
            bytes += entries->pdata[i]->file->size;
            json_array_append_new(documents, pw_document_entry(entries->pdata[i]));
        }
        json_array_append_new(releases,
                              json_pack("{ss ss ss ss? so}", "project", first->name->project,
                                        "version", version, "origin", pw_origin_text(first->origin),
                                        "alias_of", pw_entry_alias_of(first), "files", documents));
        pw_table_row(table, first->name->project, version, NULL);
        pw_table_take_cell(table, g_strdup_printf("%u", end - start));
        pw_table_take_cell(table, pw_text_size(bytes));
        pw_table_take_cell(table, describe_notes(first));
    }
}

bool pw_command_list(PwCli *cli, GError **error)
{
    const char *format = cli->options.format ? cli->options.format : "table";
    bool as_requirements = g_str_equal(format, "requirements");
    if (!as_requirements && !g_str_equal(format, "table"))
        return pw_fail(error, PW_ERROR_USAGE, "there is no format '%s'; give table or requirements",
                       format);
    g_autoptr(PwIndex) index =
        pw_cli_open(cli, error) ? pw_lookup_reference(cli->mirror, cli->args[0], error) : NULL;
    if (!index)
        return false;
    json_object_set_new(cli->document, "index", pw_json_text(index->name));
    json_object_set_new(cli->document, "snapshot", json_integer(index->snapshot));
    g_autoptr(PwTable) table = pw_table_new();
    list_releases(cli, index, table);
    if (!as_requirements) {
        pw_table_write(table, cli->results);
        return true;
    }
    cli->results_are_a_file = true;
    pw_requirements_write(cli->mirror, index, cli->results);
    json_object_set_new(cli->document, "requirements", pw_json_text(cli->results->str));
    return pw_db_check(cli->mirror->db, error);
}
