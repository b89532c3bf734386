#include "base/groups.h"
#include "cli/commands.h"
#include "ops/why.h"

typedef struct {
    PwCli *cli;
    const PwWhy *why;
    GHashTable *by_release; /* "project version" to a GPtrArray of the PwReason that lead to it */
    GHashTable *shown;      /* releases whose branches have been drawn */
    GString *indent;
} Tree;

/* Only so that a chain of any length cannot overflow the stack. */
#define MOST_INDENT 2000

static json_t *draw_branches(Tree *tree, const char *project, const char *version);

static json_t *draw_reason(Tree *tree, const PwReason *reason, bool is_last)
{
    const char *joint = is_last ? "└─" : "├─";
    json_t *node = json_pack("{ss so ss? ss?}", "requirement", reason->requirement, "place",
                             pw_json_text(reason->place), "project", reason->parent_project,
                             "version", reason->parent_version);
    if (reason->place) {
        pw_cli_line(tree->cli, "%s%s %s: %s", tree->indent->str, joint, reason->place,
                    reason->requirement);
        json_object_set_new(node, "needed_by", json_array());
        return node;
    }
    char *release = g_strjoin(" ", reason->parent_project, reason->parent_version, NULL);
    bool is_new = g_hash_table_add(tree->shown, release) && tree->indent->len < MOST_INDENT;
    pw_cli_line(tree->cli, "%s%s %s needs %s%s", tree->indent->str, joint, release,
                reason->requirement, is_new ? "" : " (see above)");
    gsize length = tree->indent->len;
    g_string_append(tree->indent, is_last ? "   " : "│  ");
    json_object_set_new(node, "needed_by",
                        is_new ? draw_branches(tree, reason->parent_project, reason->parent_version)
                               : json_null());
    g_string_truncate(tree->indent, length);
    return node;
}

static json_t *draw_branches(Tree *tree, const char *project, const char *version)
{
    g_autofree char *release = g_strjoin(" ", project, version, NULL);
    const GPtrArray *reasons = g_hash_table_lookup(tree->by_release, release);
    json_t *branches = json_array();
    for (unsigned i = 0; reasons && i < reasons->len; i++)
        json_array_append_new(branches,
                              draw_reason(tree, reasons->pdata[i], i + 1 == reasons->len));
    if (!reasons) {
        g_autofree char *arrival = pw_why_arrival(tree->cli->mirror, tree->why, project, version);
        pw_cli_line(tree->cli, "%s└─ no pin needs it; it %s", tree->indent->str, arrival);
    }
    return branches;
}

static GHashTable *group_by_release(const GPtrArray *reasons)
{
    GHashTable *groups = pw_groups_new();
    PW_FOREACH(const PwReason, reason, reasons) {
        g_autofree char *release = g_strjoin(" ", reason->project, reason->version, NULL);
        pw_groups_add(groups, release, reason);
    }
    return groups;
}

bool pw_command_why(PwCli *cli, GError **error)
{
    g_auto(PwWhy) why = {0};
    if (!pw_cli_open(cli, error) ||
        !pw_why_read(cli->mirror, cli->args[0], cli->args[1], &why, error))
        return false;
    g_autoptr(GHashTable) by_release = group_by_release(why.reasons);
    g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) indent = g_string_new(NULL);
    Tree tree = {cli, &why, by_release, shown, indent};
    json_t *releases = pw_cli_json_array(cli, "releases");
    for (unsigned i = 0; i < why.files->len; i = pw_entry_array_release_end(why.files, i)) {
        PwEntry *entry = why.files->pdata[i];
        const char *version = pw_version_text(entry->name->version);
        g_hash_table_remove_all(shown);
        g_hash_table_add(shown, pw_filename_release_text(entry->name));
        pw_cli_line(cli, "%s %s", entry->name->project, version);
        json_array_append_new(
            releases, json_pack("{ss ss so}", "project", entry->name->project, "version", version,
                                "needed_by", draw_branches(&tree, entry->name->project, version)));
    }
    return true;
}
