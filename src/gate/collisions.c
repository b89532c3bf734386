#include "gate/collisions.h"

#include "base/text.h"

#define MOST_PATHS_NAMED 3

/* Where an installer puts the member. What does not go to site-packages starts with a "/". */
static char *installed_path(const char *member)
{
    size_t top = strcspn(member, "/");
    const char *rest = member + top;
    if (!*rest || top < strlen(".data") || !g_str_has_prefix(rest - strlen(".data"), ".data/"))
        return g_strdup(member);
    if (g_str_has_prefix(rest, "/purelib/") || g_str_has_prefix(rest, "/platlib/"))
        return g_strdup(rest + strlen("/purelib/"));
    if (g_str_has_prefix(rest, "/scripts/"))
        return g_strconcat("/bin/", rest + strlen("/scripts/"), NULL);
    /* Headers get a folder for each project. */
    return g_strdup(g_str_has_prefix(rest, "/data/") ? rest + strlen("/data") : member);
}

/* That folder has the project's name, so no other wheel writes there. */
static bool is_in_dist_info(const char *member)
{
    const char *found = strstr(member, ".dist-info/");
    return found && found + strlen(".dist-info") == strchr(member, '/');
}

static bool is_document(const char *filename)
{
    static const char *const starts[] = {"licen",   "copying",     "copyright",  "notice",
                                         "authors", "readme",      "change",     "history",
                                         "contrib", "third_party", "thirdparty", "eula"};
    static const char *const code[] = {".py", ".pyi", ".pyd", ".so", ".dll", ".h"};
    for (unsigned i = 0; i < G_N_ELEMENTS(code); i++)
        if (g_str_has_suffix(filename, code[i]))
            return false;
    for (unsigned i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(filename, starts[i]))
            return true;
    return g_str_has_suffix(filename, ".md") || g_str_has_suffix(filename, ".rst");
}

/* What projects pack by mistake, and nothing reads once it is installed. */
static bool is_stray(const char *path)
{
    static const char *const folders[] = {
        "test",     "tests",     "testing",    "doc",         "docs",     "man",      "example",
        "examples", "benchmark", "benchmarks", "__pycache__", "licenses", "licences", NULL};
    static const char *const top_files[] = {
        "setup.py",   "setup.cfg", "pyproject.toml",   "build_backend.py", "conftest.py",
        "noxfile.py", "tox.ini",   "requirements.txt", "manifest.in",      "__init__.py",
        NULL};
    g_autofree char *lower = g_ascii_strdown(path, -1);
    g_auto(GStrv) parts = g_strsplit(lower, "/", -1);
    if (!parts[0])
        return true;
    char **part = parts;
    for (; part[1]; part++)
        if (g_strv_contains(folders, *part))
            return true;
    return is_document(*part) || g_strv_contains(top_files, lower) ||
           g_str_equal(*part, ".ds_store");
}

typedef struct {
    const PwSetWheel *wheel;
    const char *fingerprint;
} Writer;

typedef struct {
    const PwSetWheel *first, *second;
    GPtrArray *paths;
} Collision;

static void clear_collision(void *data)
{
    g_ptr_array_unref(((Collision *)data)->paths);
}

static void add_collision(GArray *collisions, const PwSetWheel *first, const PwSetWheel *second,
                          const char *path)
{
    /* Wheels are taken one by one, so the pairs of `second` are the last. */
    Collision *all = (Collision *)(void *)collisions->data;
    for (unsigned i = collisions->len; i-- > 0 && all[i].second == second;)
        if (all[i].first == first) {
            g_ptr_array_add(all[i].paths, g_strdup(path));
            return;
        }
    Collision collision = {first, second, g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(collision.paths, g_strdup(path));
    g_array_append_val(collisions, collision);
}

/* Libraries first: they do the most harm. */
static int compare_paths(const void *a, const void *b)
{
    const char *left = *(char *const *)a, *right = *(char *const *)b;
    return (strstr(right, ".so") != NULL) - (strstr(left, ".so") != NULL) ?: strcmp(left, right);
}

static void report(const Collision *collision, PwFindings *findings)
{
    g_autofree char *other = pw_filename_release_text(collision->first->entry->name);
    PwFinding *finding = pw_findings_add(findings, PW_PROBLEM_FILE_COLLISION, collision->second,
                                         collision->first, "and %s overwrite each other", other);
    g_ptr_array_sort(collision->paths, compare_paths);
    g_autofree char *paths = pw_text_list(collision->paths, MOST_PATHS_NAMED);
    pw_finding_add_line(finding, "both write %.600s", paths);
    if (collision->second->named != collision->second)
        pw_finding_add_origin(finding, collision->second);
    pw_finding_add_origin(finding, collision->first);
    pw_finding_add_line(finding, "the one that is installed last wins; keep only one of them");
}

void pw_find_collisions(const PwWheelSet *set, PwFindings *findings)
{
    bool ignores_case = !pw_wheel_set_linux_machine(set);
    g_autoptr(GHashTable) writers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GArray) collisions = g_array_new(false, false, sizeof(Collision));
    g_array_set_clear_func(collisions, clear_collision);
    PW_FOREACH(const PwSetWheel, wheel, set->wheels) {
        PwMember member;
        for (size_t at = 0;
             wheel->facts && pw_wheel_facts_next_member(wheel->facts, &at, &member);) {
            if (is_in_dist_info(member.path))
                continue;
            g_autofree char *path = installed_path(member.path);
            g_autofree char *key = ignores_case ? g_ascii_strdown(path, -1) : g_strdup(path);
            const Writer *writer = g_hash_table_lookup(writers, key);
            if (!writer)
                g_hash_table_insert(
                    writers, g_steal_pointer(&key),
                    g_memdup2(&(Writer){wheel, member.fingerprint}, sizeof *writer));
            else if (writer->wheel != wheel &&
                     !g_str_equal(writer->fingerprint, member.fingerprint) && !is_stray(path))
                add_collision(collisions, writer->wheel, wheel, path + (*path == '/'));
        }
    }
    PW_FOREACH_VALUE(const Collision, collision, collisions)
        report(collision, findings);
}
