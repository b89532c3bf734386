/* From the entries of a lock to exact pins, each with a marker for the targets that need it. */
#include "input/lock_graph.h"
#include "input/pin_options.h"
#include "input/pin_url.h"
#include "pep/scan.h"

/* For what only a universal index needs: it holds on no target, but may on some platform. */
#define ELSEWHERE "sys_platform == 'another'"

static void add_hash(PwDocument *document, const json_t *where, const char *hash, GPtrArray *hashes)
{
    char *lower = g_ascii_strdown(hash, -1);
    g_ptr_array_add(hashes, lower);
    if (!pw_pin_hash_is_valid(lower)) {
        g_autofree char *excerpt = pw_scan_excerpt(hash);
        pw_document_fail(document, where, "'%s' is no hash such as sha256:HEX", excerpt);
    }
}

/* A file's name wins over its URL. But uv writes the name in lower case, as for MarkupSafe,
 * and then only the URL has the spelling that upstream lists. */
static PwLink *new_link(const PwLockFile *file)
{
    g_autofree char *name = file->name ? g_path_get_basename(file->name) : NULL;
    g_autofree char *in_url = file->url ? pw_pin_url_filename(file->url) : NULL;
    g_autoptr(PwLink) named = name ? pw_link_new(name, NULL) : NULL;
    g_autoptr(PwLink) located = in_url ? pw_link_new(in_url, NULL) : NULL;
    bool is_same = named && located && pw_filename_same_release(named->name, located->name) &&
                   g_strcmp0(named->name->tags, located->name->tags) == 0 &&
                   g_strcmp0(named->name->build, located->name->build) == 0;
    return !name || is_same ? g_steal_pointer(&located) : g_steal_pointer(&named);
}

/* What is no wheel or sdist of the project, such as an egg, is left out. */
static void add_file(PwDocument *document, const PwLockEntry *entry, const PwLockFile *file,
                     PwPin *pin, GPtrArray *hashes)
{
    if (!file->name && !file->url)
        pw_document_fail(document, file->table, "a file of %s has no name or URL", entry->project);
    g_autoptr(PwLink) link = new_link(file);
    if (!link || !g_str_equal(link->name->project, entry->project))
        return;
    if (file->hash) {
        add_hash(document, file->table, file->hash, hashes);
        pw_link_set_hash(link, g_ptr_array_index(hashes, hashes->len - 1));
    }
    g_autofree char *host = file->url ? pw_pin_url_locate(link, file->url, document->mirror) : NULL;
    if (!link->url && !pin->unlisted_host)
        pin->unlisted_host = g_steal_pointer(&host);
    pw_link_array_append(pin->files, g_steal_pointer(&link));
}

static void add_files(PwDocument *document, const PwLockEntry *entry, PwPin *pin)
{
    g_autoptr(GPtrArray) hashes = g_ptr_array_new_with_free_func(g_free);
    PW_FOREACH(const char, hash, entry->files->len ? NULL : entry->hashes)
        add_hash(document, entry->table, hash, hashes);
    pin->files = entry->files->len ? pw_link_array_new() : NULL;
    PW_FOREACH_VALUE(const PwLockFile, file, entry->files)
        add_file(document, entry, file, pin, hashes);
    if (pin->files)
        pw_link_array_sort(pin->files);
    if (hashes->len && (!pin->files || hashes->len == pin->files->len)) {
        g_ptr_array_add(hashes, NULL);
        pin->hashes = (char **)g_ptr_array_free(g_steal_pointer(&hashes), false);
    }
}

static PwTargetSet targets_with_wheels(const PwTargets *targets, const PwPin *pin)
{
    PwTargetSet set = PW_NO_TARGETS;
    PW_FOREACH(const PwLink, link, pin->files)
        if (pw_filename_is_wheel(link->name))
            set = pw_target_set_union(set, pw_targets_for_tags(targets, link->name->tags));
    return set;
}

static bool has_only_wheels(const PwPin *pin)
{
    PW_FOREACH(const PwLink, link, pin->files)
        if (!pw_filename_is_wheel(link->name))
            return false;
    return pin->files && pin->files->len;
}

/* An old lock does not say what the project needs itself, or where. So any entry may be needed
 * wherever it has a wheel, and one that nothing needs may be for another platform. */
static PwTargetSet guess_targets(PwLockGraph *graph, const PwLockEntry *entry, const PwPin *pin)
{
    const PwTargets *targets = graph->document->index->targets;
    PwTargetSet with_wheels = targets_with_wheels(targets, pin);
    PwTargetSet bounds = pw_lock_entry_bounds(graph, entry);
    if (entry->is_needed || !has_only_wheels(pin) || pw_target_set_any(with_wheels) ||
        !pw_target_set_overlaps(bounds, pw_targets_all(targets)))
        return pw_target_set_union(entry->reached, pw_target_set_intersect(with_wheels, bounds));
    pw_document_report(graph->document, entry->table, PW_PROBLEM_GAP, entry->project,
                       "%s has no wheel for any target, and is left out\n"
                       "this lock does not say which platforms need it; a newer %s writes that",
                       entry->project, graph->document->list->lock_tool);
    return pw_target_set_minus(entry->reached, pw_targets_all(targets));
}

static PwVersion *read_version(PwDocument *document, const PwLockEntry *entry, const PwPin *pin)
{
    if (!entry->version && pin->files && pin->files->len)
        return pw_version_copy(pin->files->pdata[0]->name->version);
    g_autoptr(GError) error = NULL;
    PwVersion *version = pw_version_parse(entry->version ?: "", &error);
    if (!version)
        pw_document_fail(document, entry->table, "the version of %s: %s", entry->project,
                         error->message);
    return version;
}

/* With no file or hash to go by, only "===" keeps out the builds that have a label. */
static PwRequirement *make_requirement(PwDocument *document, const PwLockEntry *entry,
                                       const PwPin *pin, const char *marker)
{
    g_autoptr(PwVersion) version = read_version(document, entry, pin);
    g_autofree char *text =
        version ? g_strconcat(entry->project,
                              pin->files || pin->hashes ? "==" : "===", pw_version_text(version),
                              marker ? " ; " : NULL, marker, NULL)
                : NULL;
    return text ? pw_requirement_parse(text, NULL) : NULL;
}

static bool can_be_mirrored(PwDocument *document, const PwLockEntry *entry, const PwPin *pin,
                            bool is_wanted)
{
    bool has_no_file = entry->kind == PW_LOCK_MIRRORED && pin->files && !pin->files->len;
    if (is_wanted && (entry->kind == PW_LOCK_VCS || has_no_file))
        pw_document_report(document, entry->table, PW_PROBLEM_BAD_PIN, entry->project,
                           "%s comes from %s, which cannot be mirrored\n"
                           "build a wheel, and publish it with `pinwheel add`",
                           entry->project,
                           has_no_file ? "a file that is not named as its wheel or sdist"
                                       : "git or another version control system");
    if (is_wanted && entry->kind == PW_LOCK_LOCAL_FILE)
        pw_document_report(document, entry->table, PW_PROBLEM_IGNORED_OPTION, entry->project,
                           "%s is a file beside the project, and is skipped\n"
                           "if the mirror should have it, give it to `pinwheel add`",
                           entry->project);
    return entry->kind == PW_LOCK_MIRRORED && !has_no_file;
}

static void add_pin(PwLockGraph *graph, PwLockEntry *entry)
{
    PwDocument *document = graph->document;
    const PwIndexConfig *index = document->index;
    g_autoptr(PwPin) pin = g_new0(PwPin, 1);
    pin->place = pw_document_place(document, entry->table);
    pin->is_locked = true;
    add_files(document, entry, pin);
    PwTargetSet reached = graph->lacks_roots ? guess_targets(graph, entry, pin) : entry->reached;
    PwTargetSet targets = pw_target_set_intersect(reached, pw_targets_all(index->targets));
    bool is_wanted = pw_target_set_any(targets);
    if (!can_be_mirrored(document, entry, pin, is_wanted))
        return;
    pin->marker = is_wanted ? pw_targets_marker(index->targets, targets) : g_strdup(ELSEWHERE);
    pin->requirement = make_requirement(document, entry, pin, pin->marker);
    if (pin->requirement && (is_wanted || pw_target_set_any(reached))) {
        entry->pin = g_steal_pointer(&pin);
        g_ptr_array_add(document->list->pins, entry->pin);
    }
}

static void add_selections(const PwLockGraph *graph)
{
    PW_FOREACH(const GPtrArray, entries, graph->selections->len > 1 ? graph->selections : NULL) {
        GPtrArray *pins = g_ptr_array_new();
        PW_FOREACH(const PwLockEntry, entry, entries)
            if (entry->pin)
                g_ptr_array_add(pins, entry->pin);
        g_ptr_array_add(graph->document->list->selections, pins);
    }
}

void pw_lock_graph_make_pins(PwLockGraph *graph)
{
    PwDocument *document = graph->document;
    const PwIndexConfig *index = document->index;
    if (!document->error)
        pw_lock_graph_walk(graph);
    if (!pw_target_set_overlaps(graph->root->reached, pw_targets_all(index->targets)))
        pw_document_fail(document, document->root,
                         "this lock is for Pythons or platforms that %s does not serve\n"
                         "compare what it requires with the index's `pythons` and `platforms`",
                         index->name);
    PW_FOREACH(PwLockEntry, entry, graph->entries)
        if (!document->error && entry->kind != PW_LOCK_NO_FILES)
            add_pin(graph, entry);
    add_selections(graph);
}
