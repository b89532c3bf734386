#include "base/groups.h"
#include "base/text.h"
#include "cli/commands.h"
#include "ops/why.h"

/* Only so that a chain of any length cannot overflow the stack. */
#define MOST_DEPTH 400
/* This many releases of one kind, or more, share one line. */
#define FEWEST_IN_GROUP 3

typedef struct {
    const char *project, *version;
    GPtrArray *reasons; /* PwReason that lead to it */
    char *kind;         /* its project and those that need it; NULL until it is asked for */
    unsigned shown_in;  /* the last tree that has its branches */
} Release;

PW_DEFINE_ARRAY(Releases, releases, Release, g_free)

typedef struct {
    PwCli *cli;
    const PwWhy *why;
    GHashTable *releases; /* "project version" to Release */
    unsigned number;      /* of the tree in hand, from 1 */
    unsigned depth;
    GString *indent;
} Tree;

static void free_release(void *data)
{
    Release *release = data;
    g_ptr_array_unref(release->reasons);
    g_free(release->kind);
    g_free(release);
}

static Release *find_release(Tree *tree, const char *project, const char *version)
{
    g_autofree char *key = g_strjoin(" ", project, version, NULL);
    Release *release = g_hash_table_lookup(tree->releases, key);
    if (!release) {
        release = g_new(Release, 1);
        *release = (Release){project, version, g_ptr_array_new(), NULL, 0};
        g_hash_table_insert(tree->releases, g_steal_pointer(&key), release);
    }
    return release;
}

/* NULL for a pin. */
static Release *parent_of(Tree *tree, const PwReason *reason)
{
    return reason->place ? NULL
                         : find_release(tree, reason->parent_project, reason->parent_version);
}

static json_t *reasons_as_json(Tree *tree, Release *release)
{
    if (release->shown_in == tree->number || tree->depth == MOST_DEPTH)
        return json_null();
    release->shown_in = tree->number;
    tree->depth++;
    json_t *array = json_array();
    PW_FOREACH(const PwReason, reason, release->reasons) {
        Release *parent = parent_of(tree, reason);
        json_array_append_new(
            array, json_pack("{ss so ss? ss? so}", "requirement", reason->requirement, "place",
                             pw_json_text(reason->place), "project", reason->parent_project,
                             "version", reason->parent_version, "needed_by",
                             parent ? reasons_as_json(tree, parent) : json_array()));
    }
    tree->depth--;
    return array;
}

/* Releases are alike if the same projects need them, and pins need both or neither. */
static const char *kind_of(Release *release)
{
    if (release->kind)
        return release->kind;
    GPtrArray *users = g_ptr_array_new_with_free_func(g_free);
    PW_FOREACH(const PwReason, reason, release->reasons)
        g_ptr_array_add(users, g_strdup(reason->place ? "(pin)" : reason->parent_project));
    g_auto(GStrv) set = pw_text_sorted_set(users);
    g_autofree char *list = g_strjoinv(" ", set);
    release->kind = g_strjoin(" ", release->project, list, NULL);
    return release->kind;
}

/* The positions of the oldest and the newest. */
static void find_ends(const Releases *releases, unsigned *oldest, unsigned *newest)
{
    g_autoptr(PwVersion) low = pw_version_parse(releases->pdata[0]->version, NULL);
    g_autoptr(PwVersion) high = pw_version_copy(low);
    *oldest = *newest = 0;
    for (unsigned i = 1; i < releases->len; i++) {
        PwVersion *version = pw_version_parse(releases->pdata[i]->version, NULL);
        PwVersion **end = pw_version_compare(version, low) < 0    ? &low
                          : pw_version_compare(version, high) > 0 ? &high
                                                                  : NULL;
        pw_version_free(end ? *end : version);
        if (end) {
            *end = version;
            *(end == &low ? oldest : newest) = i;
        }
    }
}

/* "torch 2.9", or "torch 2.7 to 2.9 (3 releases)" */
static char *describe_releases(const Releases *releases)
{
    unsigned oldest = 0;
    unsigned newest = 0;
    find_ends(releases, &oldest, &newest);
    const Release *first = releases->pdata[oldest];
    return releases->len == 1
               ? g_strjoin(" ", first->project, first->version, NULL)
               : g_strdup_printf("%s %s to %s (%u releases)", first->project, first->version,
                                 releases->pdata[newest]->version, releases->len);
}

static char *describe_span(const char *first, const char *last)
{
    return g_strjoin(" to ", first, g_str_equal(first, last) ? NULL : last, NULL);
}

static void draw_arrival(Tree *tree, const Releases *releases)
{
    unsigned ends[2];
    find_ends(releases, &ends[0], &ends[1]);
    g_auto(GStrv) arrivals = g_new0(char *, 3);
    for (unsigned i = 0; i < MIN(releases->len, 2); i++) {
        const Release *release = releases->pdata[ends[i]];
        arrivals[i] =
            pw_why_arrival(tree->cli->mirror, tree->why, release->project, release->version);
    }
    if (releases->len == 1)
        pw_cli_line(tree->cli, "%s└─ no pin needs it; it %s", tree->indent->str, arrivals[0]);
    else
        pw_cli_line(tree->cli, "%s└─ no pin needs them; the oldest %s, and the newest %s",
                    tree->indent->str, arrivals[0], arrivals[1]);
}

/* Groups `items` into lines, each a GPtrArray. Many of one kind share a line; others have their
 * own. */
static GPtrArray *make_lines(const GPtrArray *items, const GPtrArray *kinds)
{
    g_autoptr(GHashTable) by_kind = pw_groups_new();
    for (unsigned i = 0; i < items->len; i++)
        if (g_ptr_array_index(kinds, i))
            pw_groups_add(by_kind, g_ptr_array_index(kinds, i), g_ptr_array_index(items, i));
    GPtrArray *lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < items->len; i++) {
        const char *kind = g_ptr_array_index(kinds, i);
        GPtrArray *alike = kind ? g_hash_table_lookup(by_kind, kind) : NULL;
        if (!alike || alike->len < FEWEST_IN_GROUP) {
            GPtrArray *line = g_ptr_array_new();
            g_ptr_array_add(line, g_ptr_array_index(items, i));
            g_ptr_array_add(lines, line);
        } else if (g_ptr_array_index(alike, 0) == g_ptr_array_index(items, i)) {
            g_ptr_array_add(lines, g_ptr_array_ref(alike));
        }
    }
    return lines;
}

/* A release that needs a project twice, say under an extra too, is in a line for each. */
static GPtrArray *lines_of_reasons(Tree *tree, const Releases *releases)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    g_autoptr(GPtrArray) kinds = g_ptr_array_new_with_free_func(g_free);
    PW_FOREACH(const Release, release, releases)
        PW_FOREACH(PwReason, reason, release->reasons) {
            Release *parent = parent_of(tree, reason);
            if (!g_hash_table_add(seen, g_strjoin(" ", reason->requirement,
                                                  parent ? parent->project : reason->place,
                                                  reason->parent_version, NULL)))
                continue;
            int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, parent)) + 1;
            g_hash_table_insert(counts, parent, GINT_TO_POINTER(count));
            g_ptr_array_add(reasons, reason);
            g_ptr_array_add(kinds, parent ? g_strdup_printf("%s %d", kind_of(parent), count)
                                          : g_strdup(releases->len > 1 ? "(pin)" : NULL));
        }
    return make_lines(reasons, kinds);
}

static void draw_pins(Tree *tree, const GPtrArray *reasons, const char *joint)
{
    const PwReason *first = g_ptr_array_index(reasons, 0);
    const PwReason *last = g_ptr_array_index(reasons, reasons->len - 1);
    if (first == last)
        pw_cli_line(tree->cli, "%s%s %s: %s", tree->indent->str, joint, first->place,
                    first->requirement);
    else
        pw_cli_line(tree->cli, "%s%s %u pins, from %s: %s to %s: %s", tree->indent->str, joint,
                    reasons->len, first->place, first->requirement, last->place, last->requirement);
}

static void draw_branches(Tree *tree, const Releases *releases);

static void draw_parents(Tree *tree, const GPtrArray *reasons, const char *joint, bool is_last)
{
    g_autoptr(Releases) parents = releases_borrowing();
    bool are_shown = true;
    PW_FOREACH(const PwReason, reason, reasons) {
        Release *parent = parent_of(tree, reason);
        releases_append(parents, parent);
        are_shown &= parent->shown_in == tree->number;
    }
    unsigned oldest = 0;
    unsigned newest = 0;
    find_ends(parents, &oldest, &newest);
    g_autofree char *subject = describe_releases(parents);
    g_autofree char *object =
        describe_span(((const PwReason *)g_ptr_array_index(reasons, oldest))->requirement,
                      ((const PwReason *)g_ptr_array_index(reasons, newest))->requirement);
    const char *ending = are_shown                   ? " (see above)"
                         : tree->depth == MOST_DEPTH ? " (and so on; ask about it for the rest)"
                                                     : "";
    pw_cli_line(tree->cli, "%s%s %s %s %s%s", tree->indent->str, joint, subject,
                parents->len == 1 ? "needs" : "need", object, ending);
    gsize length = tree->indent->len;
    g_string_append(tree->indent, is_last ? "   " : "│  ");
    if (!*ending)
        draw_branches(tree, parents);
    g_string_truncate(tree->indent, length);
}

static void draw_branches(Tree *tree, const Releases *releases)
{
    PW_FOREACH(Release, release, releases)
        release->shown_in = tree->number;
    g_autoptr(GPtrArray) lines = lines_of_reasons(tree, releases);
    if (!lines->len)
        draw_arrival(tree, releases);
    tree->depth++;
    for (unsigned i = 0; i < lines->len; i++) {
        const GPtrArray *reasons = g_ptr_array_index(lines, i);
        bool is_last = i + 1 == lines->len;
        const char *joint = is_last ? "└─" : "├─";
        if (((const PwReason *)g_ptr_array_index(reasons, 0))->place)
            draw_pins(tree, reasons, joint);
        else
            draw_parents(tree, reasons, joint, is_last);
    }
    tree->depth--;
}

static void draw_trees(Tree *tree, const Releases *asked)
{
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    PW_FOREACH(Release, release, asked)
        g_ptr_array_add(kinds, (char *)kind_of(release));
    g_autoptr(GPtrArray) lines = make_lines(&asked->untyped, kinds);
    PW_FOREACH(const Releases, releases, lines) {
        g_autofree char *title = describe_releases(releases);
        pw_cli_line(tree->cli, "%s", title);
        tree->number++;
        draw_branches(tree, releases);
    }
}

static void list_trees(Tree *tree, const Releases *asked)
{
    json_t *array = pw_cli_json_array(tree->cli, "releases");
    PW_FOREACH(Release, release, asked) {
        tree->number++;
        json_array_append_new(array, json_pack("{ss ss so}", "project", release->project, "version",
                                               release->version, "needed_by",
                                               reasons_as_json(tree, release)));
    }
}

bool pw_command_why(PwCli *cli, GError **error)
{
    g_auto(PwWhy) why = {0};
    if (!pw_cli_open(cli, error) ||
        !pw_why_read(cli->mirror, cli->args[0], cli->args[1], &why, error))
        return false;
    g_autoptr(GHashTable) releases =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_release);
    g_autoptr(GString) indent = g_string_new(NULL);
    Tree tree = {.cli = cli, .why = &why, .releases = releases, .indent = indent};
    PW_FOREACH(PwReason, reason, why.reasons)
        g_ptr_array_add(find_release(&tree, reason->project, reason->version)->reasons, reason);
    g_autoptr(Releases) asked = releases_borrowing();
    for (unsigned i = 0; i < why.files->len; i = pw_entry_array_release_end(why.files, i)) {
        const PwFilename *name = why.files->pdata[i]->name;
        releases_append(asked, find_release(&tree, name->project, pw_version_text(name->version)));
    }
    if (cli->options.json)
        list_trees(&tree, asked);
    else
        draw_trees(&tree, asked);
    return true;
}
