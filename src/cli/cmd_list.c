#include "base/text.h"
#include "cli/commands.h"
#include "cli/documents.h"
#include "cli/table.h"
#include "mirror/lookup.h"
#include "ops/cyclonedx.h"

static char *describe_notes(PwEntry *const *entries, unsigned count)
{
    PwEntry *entry = entries[0];
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    const char *yanked = NULL;
    unsigned yanks = 0;
    for (unsigned i = 0; i < count; i++) {
        yanked = yanked ?: pw_entry_yanked(entries[i]);
        yanks += pw_entry_yanked(entries[i]) != NULL;
    }
    if (pw_entry_alias_of(entry))
        g_ptr_array_add(notes, g_strconcat("alias of ", pw_entry_alias_of(entry), NULL));
    if (entry->origin == PW_ORIGIN_LOCAL)
        g_ptr_array_add(notes, g_strdup("added"));
    if (yanked)
        g_ptr_array_add(notes, g_strconcat(yanks < count ? "partly " : "", "yanked",
                                           *yanked ? ": " : "", yanked, NULL));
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
        pw_table_take_cell(table, describe_notes(entries->pdata + start, end - start));
    }
}

/* A file that another tool reads. With --json it is the member that has the format's name. */
typedef struct {
    const char *name;
    bool (*write)(const PwExport *export, GString *out, GError **error); /* NULL for the table */
} Format;

static const Format formats[] = {
    {"table", NULL},
    {"requirements", pw_export_requirements},
    {"pylock", pw_export_pylock},
    {"cyclonedx", pw_export_cyclonedx},
};

static const Format *find_format(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Format *format = formats; format < formats + G_N_ELEMENTS(formats); format++) {
        if (g_str_equal(format->name, name))
            return format;
        g_ptr_array_add(names, (char *)format->name);
    }
    g_autofree char *known = pw_text_list(names, G_MAXUINT);
    pw_fail(error, PW_ERROR_USAGE, "there is no format '%s'; give one of %s", name, known);
    return NULL;
}

bool pw_command_list(PwCli *cli, GError **error)
{
    const Format *format = find_format(cli->options.format ?: "table", error);
    g_autoptr(PwIndex) index = format && pw_cli_open(cli, error)
                                   ? pw_lookup_reference(cli->mirror, cli->args[0], error)
                                   : NULL;
    g_autoptr(PwExport) export =
        index ? pw_export_new(cli->mirror, index, cli->options.pins, error) : NULL;
    if (!export)
        return false;
    json_object_set_new(cli->document, "index", pw_json_text(index->name));
    json_object_set_new(cli->document, "snapshot", json_integer(index->snapshot));
    g_autoptr(PwTable) table = pw_table_new();
    list_releases(cli, export->files, table);
    if (!format->write) {
        pw_table_write(table, cli->results);
        return true;
    }
    cli->results_are_a_file = true;
    if (!format->write(export, cli->results, error))
        return false;
    json_object_set_new(cli->document, format->name, pw_json_text(cli->results->str));
    return pw_db_check(cli->mirror->db, error);
}
