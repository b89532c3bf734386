#include "mirror/identity.h"

#include "base/fs.h"
#include "base/text.h"
#include "db/files.h"
#include "db/indexes.h"
#include "db/unlisted.h"
#include "model/layout.h"
#include "site/readback.h"

#define REFILL_ADVICE                                                                              \
    "if its disk is not mounted, mount it; otherwise `pinwheel verify --repair` or a sync "        \
    "refills it"

typedef struct {
    const PwConfig *config;
    PwDb *db;
    const GPtrArray *records;
    const PwPool *pool;
    char *root_id, *state_id; /* from the two id files; each may be NULL */
    PwRootCheck *check;
} Evidence;

G_GNUC_PRINTF(3, 4)
static void conclude(const Evidence *evidence, PwRootState state, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    evidence->check->state = state;
    g_free(evidence->check->explanation);
    evidence->check->explanation = g_strdup_vprintf(format, args);
    va_end(args);
}

static bool differ(const char *id, const char *other)
{
    return id && other && !g_str_equal(id, other);
}

static void conclude_foreign(const Evidence *evidence)
{
    conclude(evidence, PW_ROOT_FOREIGN,
             "root (%s) and state (%s) belong to different mirrors, and are left untouched\n"
             "correct the config or the mount. If root is right, move the state folder away, and "
             "the database is rebuilt from root",
             evidence->config->root, evidence->config->state);
}

static void take_over(PwIdentity *identity, const char *id)
{
    pw_text_set(&identity->id, id);
    identity->took_over = true;
}

/* A lost database and a second config both come with a state that lacks root's revision. Only
 * the second config leaves the real state in place. */
static char *find_other_state(const Evidence *evidence)
{
    const PwMark *mark = evidence->check->mark;
    g_autofree char *path = g_build_filename(evidence->config->root, mark->state, NULL);
    g_autofree char *marked = pw_fs_real_path(path);
    g_autofree char *ours = pw_fs_real_path(evidence->config->state);
    g_autofree char *id = g_str_equal(marked, ours) ? NULL : pw_mark_read_id(marked);
    return id && g_str_equal(id, mark->id) ? g_steal_pointer(&marked) : NULL;
}

/* For a reader, a writer may have moved both on since the mark was read. */
static bool is_older(const PwMark *mark, gint64 revision, const char *root)
{
    if (mark->revision->number >= revision)
        return false;
    g_autoptr(PwMark) again = pw_mark_read(root);
    return !again || again->revision->number < revision;
}

static void check_marked(const Evidence *evidence)
{
    PwRootCheck *check = evidence->check;
    const PwMark *mark = check->mark;
    const char *root = evidence->config->root;
    PwLineage lineage = pw_db_compare_revision(evidence->db, mark->revision);
    g_autofree char *other = lineage == PW_LINEAGE_KNOWN ? NULL : find_other_state(evidence);
    if (other) {
        conclude(evidence, PW_ROOT_FOREIGN,
                 "root (%s) belongs to the mirror whose state is %s, and is left untouched\n"
                 "give this config a root of its own. If that state is out of use, move it away",
                 root, other);
        return;
    }
    if (differ(check->identity.id, mark->id) &&
        g_strcmp0(check->identity.id, evidence->root_id) != 0) {
        conclude_foreign(evidence);
        return;
    }
    if (differ(evidence->root_id, mark->id))
        take_over(&check->identity, evidence->root_id);
    else if (!check->identity.id)
        check->identity.id = g_strdup(mark->id);

    if (lineage != PW_LINEAGE_KNOWN)
        check->state = lineage == PW_LINEAGE_AHEAD ? PW_ROOT_AHEAD : PW_ROOT_DIVERGED;
    else if (is_older(mark, check->identity.root_revision, root))
        conclude(evidence, PW_ROOT_BEHIND,
                 "root (%s) is older than the database: it is at revision %" G_GINT64_FORMAT
                 ", and has been at %" G_GINT64_FORMAT "\n" REFILL_ADVICE,
                 root, mark->revision->number, check->identity.root_revision);
}

/* With no id to go by, a root is ours if the database knows its files: some of them, or all of
 * them if our root should have had a mark. */
static bool has_foreign_files(const Evidence *evidence, const PwFileArray *files)
{
    unsigned unknown = 0;
    PW_FOREACH(PwFile, file, files)
        unknown += pw_db_find_unlisted(evidence->db, file->name->text, file->sha256) ==
                   PW_UNLISTED_UNKNOWN;
    return unknown && pw_db_has_files(evidence->db) &&
           (unknown == files->len || evidence->check->identity.root_revision);
}

static void check_snapshots(const Evidence *evidence)
{
    const char *root = evidence->config->root;
    PW_FOREACH(const PwIndexRecord, record, evidence->records) {
        unsigned shown = pw_readback_snapshot(root, record->index->name);
        if (shown && shown < record->rendered)
            conclude(evidence, PW_ROOT_BEHIND,
                     "root (%s) is older than the database: it shows snapshot %u of %s, and has "
                     "shown %u\n" REFILL_ADVICE,
                     root, shown, record->index->name, record->rendered);
    }
}

static bool check_unmarked(const Evidence *evidence, GError **error)
{
    PwIdentity *identity = &evidence->check->identity;
    const char *root_id = evidence->root_id;
    g_autoptr(PwFileArray) files = pw_pool_list(evidence->pool, error);
    if (!files)
        return false;
    evidence->check->state = PW_ROOT_UNMARKED;
    if (root_id ? files->len && differ(root_id, identity->id)
                : differ(identity->id, evidence->state_id) || has_foreign_files(evidence, files)) {
        conclude_foreign(evidence);
        return true;
    }
    bool had_root = identity->root_revision || (identity->id && !evidence->records->len);
    if (root_id && !files->len && g_strcmp0(root_id, identity->id) != 0)
        take_over(identity, root_id);
    else if (root_id)
        pw_text_set(&identity->id, root_id);
    if (!files->len && !root_id && had_root)
        conclude(evidence, PW_ROOT_BEHIND,
                 "root (%s) is empty, though this mirror has had one\n" REFILL_ADVICE,
                 evidence->config->root);
    else
        check_snapshots(evidence);
    return true;
}

/* Deleting all that `ls` shows leaves the mark, and the pool can be a mount of its own. Once every
 * loss is on record, other commands may run again: `add` may be the only way to repair it. */
static void check_pool_is_there(const Evidence *evidence)
{
    g_autofree char *folder = g_build_filename(evidence->config->root, PW_POOL_FOLDER, NULL);
    g_autoptr(GPtrArray) names = pw_fs_list(folder, NULL);
    if (!names || names->len)
        return;
    PW_FOREACH(const PwIndexRecord, record, evidence->records) {
        g_autoptr(PwEntryArray) entries = pw_index_entries(record->index);
        PW_FOREACH(PwEntry, entry, entries) {
            if (pw_pool_known_damage(evidence->pool, entry->file))
                continue;
            conclude(evidence, PW_ROOT_BEHIND,
                     "%s is empty, though %s publishes files\n" REFILL_ADVICE, folder,
                     record->index->name);
            return;
        }
    }
}

static void check_place_of(const Evidence *evidence, const char *index)
{
    const char *root = evidence->config->root;
    for (const char *end = index; *end;) {
        end += 1 + strcspn(end + 1, "/");
        g_autofree char *folder = g_strdup_printf("%s/%.*s", root, (int)(end - index), index);
        if (pw_mark_is_root(folder))
            conclude(evidence, PW_ROOT_FOREIGN,
                     "the index %s would be written into %s, which is the root of another mirror\n"
                     "nothing is touched until one of the two has moved",
                     index, folder);
    }
}

static void check_places(const Evidence *evidence)
{
    PW_FOREACH(const PwIndexConfig, config, evidence->config->indexes)
        check_place_of(evidence, config->name);
    PW_FOREACH(const PwIndexRecord, record, evidence->records)
        if (!record->retired && !pw_config_index(evidence->config, record->index->name))
            check_place_of(evidence, record->index->name);
}

PwRootCheck *pw_root_check(const PwConfig *config, PwDb *db, const GPtrArray *records,
                           const PwPool *pool, PwMark *mark, GError **error)
{
    g_autofree char *root_id = pw_mark_read_id(config->root);
    g_autofree char *state_id = pw_mark_read_id(config->state);
    PwRootCheck *check = g_new(PwRootCheck, 1);
    *check = (PwRootCheck){.mark = mark, .identity = pw_db_load_identity(db)};
    if (!check->identity.id)
        check->identity.id = g_strdup(state_id);
    Evidence evidence = {config, db, records, pool, root_id, state_id, check};
    if (mark)
        check_marked(&evidence);
    if ((!mark && !check_unmarked(&evidence, error)) || !pw_db_check(db, error)) {
        pw_root_check_free(check);
        return NULL;
    }
    if (check->state == PW_ROOT_MATCHES || check->state == PW_ROOT_UNMARKED)
        check_pool_is_there(&evidence);
    if (check->state != PW_ROOT_FOREIGN)
        check_places(&evidence);
    return check;
}

void pw_root_check_free(PwRootCheck *check)
{
    g_clear_pointer(&check->mark, pw_mark_free);
    g_free(check->explanation);
    g_free(check->identity.id);
    g_free(check);
}

void pw_root_report(const PwRootCheck *check, PwProblems *problems)
{
    if (check->explanation)
        pw_problems_add(problems,
                        check->state == PW_ROOT_FOREIGN ? PW_PROBLEM_OTHER_MIRROR
                                                        : PW_PROBLEM_ROOT_BEHIND,
                        NULL, NULL, "%s", check->explanation);
}

void pw_root_establish(PwRootCheck *check, PwDb *db, gint64 run)
{
    g_autoptr(PwRevision) latest = pw_db_load_revision(db);
    if (!latest)
        pw_db_advance_revision(db, run);
    if (!check->identity.id)
        check->identity.id = g_uuid_string_random();
    pw_db_store_identity(db, &check->identity);
}

bool pw_root_write_marks(PwRootCheck *check, const PwConfig *config, PwDb *db,
                         const GPtrArray *records, GError **error)
{
    g_autoptr(PwRevision) latest = pw_db_load_revision(db);
    g_autofree char *state = pw_fs_relative_path(config->root, config->state);
    g_autoptr(GPtrArray) indexes = g_ptr_array_new();
    PW_FOREACH(const PwIndexRecord, record, records)
        if (pw_index_record_is_published(record))
            g_ptr_array_add(indexes, record->index->name);
    pw_text_sort(indexes);
    PwMark mark = {check->identity.id, latest, state, indexes};
    if (!pw_db_check(db, error) || !pw_mark_write_id(config->state, mark.id, error) ||
        !pw_mark_write_id(config->root, mark.id, error) ||
        !pw_mark_write(config->root, &mark, error))
        return false;
    check->state = PW_ROOT_MATCHES;
    g_clear_pointer(&check->explanation, g_free);
    check->identity.root_revision = latest->number;
    pw_db_store_identity(db, &check->identity);
    return pw_db_check(db, error);
}
