/* Opens the mirror for a command, and closes it. */
#include "base/fs.h"
#include "base/lock.h"
#include "db/bans.h"
#include "db/files.h"
#include "db/grace.h"
#include "db/licenses.h"
#include "db/problems.h"
#include "db/runs.h"
#include "input/pins.h"
#include "mirror/advisories.h"
#include "mirror/commit.h"
#include "mirror/finish.h"
#include "mirror/mirror.h"
#include "mirror/recover.h"

#include <errno.h>
#include <unistd.h>

/* With a line unread, something that was meant to be blocked could be published. */
static bool read_block_list(PwMirror *mirror, GError **error)
{
    const PwConfig *config = mirror->config;
    if (!config->block)
        return true;
    bool would_write = pw_mirror_writes(mirror) || mirror->opening.access == PW_ACCESS_DRY_RUN;
    mirror->blocked->listed = pw_pins_read_block_list(config->block, config->directory);
    PW_FOREACH(const PwProblem, problem, mirror->blocked->listed->problems)
        if (would_write && problem->severity == PW_SEVERITY_ERROR)
            return pw_fail(error, PW_ERROR_USAGE,
                           "%s\nnothing is done until the whole block list can be read",
                           problem->message);
    return true;
}

static bool take_lock(PwMirror *mirror, GError **error)
{
    g_autofree char *path = pw_mirror_state_path(mirror->config, "lock");
    if (!pw_fs_make_dirs(mirror->config->state, error))
        return false;
    if (access(mirror->config->state, W_OK) != 0 && errno == EACCES)
        return pw_fail(error, PW_ERROR_FAILED,
                       "you may not write to %s\nrun this command as its owner, or with sudo",
                       mirror->config->state);
    mirror->lock = pw_lock_take(path, mirror->config->wait, mirror->opening.events, error);
    return mirror->lock >= 0;
}

static PwMetadata *load_metadata(PwFile *file, void *pool)
{
    g_autoptr(PwLink) link = pw_link_for_file(file);
    return pw_pool_load_metadata(pool, link, NULL) ? pw_metadata_ref(link->metadata) : NULL;
}

static bool load_database(PwMirror *mirror, const char *path, GError **error)
{
    mirror->db = pw_db_open(path, mirror->opening.access == PW_ACCESS_WRITE, error);
    if (!mirror->db || (mirror->opening.repair && !pw_db_verify(mirror->db, error)))
        return false;
    pw_db_fill_licenses(mirror->db, load_metadata, mirror->pool);
    mirror->records = pw_db_load_indexes(mirror->db);
    pw_db_load_bans(mirror->db, mirror->blocked->bans);
    return pw_db_check(mirror->db, error);
}

static bool open_database(PwMirror *mirror, GError **error)
{
    g_autofree char *path = pw_mirror_state_path(mirror->config, PW_DATABASE);
    g_autoptr(GError) failure = NULL;
    if (load_database(mirror, path, &failure))
        return true;
    if (!mirror->opening.repair || !pw_error_is(failure, PW_ERROR_CORRUPT))
        return pw_fail_with(error, g_steal_pointer(&failure));
    g_clear_pointer(&mirror->db, pw_db_close);
    g_clear_pointer(&mirror->records, g_ptr_array_unref);
    pw_problems_add(mirror->problems, PW_PROBLEM_DAMAGED_DATABASE, NULL, NULL,
                    "the database was damaged; it is kept as %s.damaged", path);
    return pw_db_set_aside(path, error) && load_database(mirror, path, error);
}

static bool open_database_and_root(PwMirror *mirror, GError **error)
{
    g_autoptr(PwMark) mark = pw_mark_read(mirror->config->root);
    if (!open_database(mirror, error))
        return false;
    pw_db_load_damage(mirror->db, pw_pool_damage(mirror->pool));
    mirror->root = pw_root_check(mirror->config, mirror->db, mirror->records, mirror->pool,
                                 g_steal_pointer(&mark), error);
    return mirror->root != NULL;
}

static bool start_run(PwMirror *mirror, GError **error)
{
    g_autofree char *arguments = g_strjoinv("\n", mirror->opening.arguments);
    const char *user = g_getenv("SUDO_USER") ? g_getenv("SUDO_USER") : g_get_user_name();
    pw_db_begin(mirror->db);
    mirror->run = pw_db_start_run(mirror->db, mirror->opening.command, user);
    pw_db_note_boot(mirror->db, mirror->run);
    pw_db_note_arguments(mirror->db, mirror->run, arguments);
    return pw_db_commit(mirror->db, error);
}

/* A run that gets no further is on record with its reason, not as one that was killed. */
static bool recover(PwMirror *mirror, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (pw_recover(mirror, &failure))
        return true;
    pw_finish_early(mirror, failure);
    return pw_fail_with(error, g_steal_pointer(&failure));
}

static void free_stand_in(void *data)
{
    PwIndexConfig *config = data;
    pw_targets_free(config->targets);
    g_free(config->name);
    g_free(config);
}

PwMirror *pw_mirror_open(const PwConfig *config, const PwOpening *opening, PwProblems *problems,
                         GError **error)
{
    bool writes = opening->access == PW_ACCESS_WRITE;
    bool locks = writes || opening->access == PW_ACCESS_LOCK;
    /* After a run under sudo, the mirror's own user must still be able to write. */
    if (opening->access != PW_ACCESS_READ && !pw_fs_create_as_owner_of(config->state, error))
        return NULL;
    g_autoptr(PwMirror) mirror = g_new(PwMirror, 1);
    *mirror = (PwMirror){.config = config,
                         .opening = *opening,
                         .lock = -1,
                         .blocked = pw_block_list_new(config, NULL),
                         .problems = pw_problems_ref(problems),
                         .commits = g_ptr_array_new_with_free_func((GDestroyNotify)pw_commit_free),
                         .publications = g_ptr_array_new_with_free_func(g_free),
                         .synced = g_ptr_array_new(),
                         .stand_ins = g_ptr_array_new_with_free_func(free_stand_in),
                         .started = g_get_monotonic_time()};
    mirror->net = pw_net_new(config, opening->offline, opening->events);
    mirror->pool = pw_pool_new(config, mirror->net, opening->events);
    /* The block list may change during the wait for the lock. */
    if ((locks && !take_lock(mirror, error)) || !read_block_list(mirror, error) ||
        !open_database_and_root(mirror, error))
        return NULL;
    bool inspects = false;
    PW_FOREACH(const PwIndexConfig, index, config->indexes)
        inspects |= index->inspect;
    mirror->inspector =
        pw_inspector_new(mirror->db, mirror->pool, writes, inspects, opening->events);
    mirror->known_warnings = pw_db_load_known_warnings(mirror->db, opening->command);
    if ((writes && !start_run(mirror, error)) || !recover(mirror, error))
        return NULL;
    if (writes && g_str_equal(opening->command, "sync"))
        pw_finish_note_start(mirror);
    return g_steal_pointer(&mirror);
}

void pw_mirror_close(PwMirror *mirror)
{
    g_clear_pointer(&mirror->tree_scan, pw_tree_scan_free);
    g_clear_pointer(&mirror->inspector, pw_inspector_free);
    g_clear_pointer(&mirror->pool, pw_pool_free);
    g_clear_pointer(&mirror->net, pw_net_free);
    g_clear_pointer(&mirror->advisory_source, pw_advisory_source_free);
    g_clear_pointer(&mirror->db, pw_db_close);
    pw_fd_clear(&mirror->lock);
}

void pw_mirror_free(PwMirror *mirror)
{
    pw_mirror_close(mirror);
    g_clear_pointer(&mirror->root, pw_root_check_free);
    g_clear_pointer(&mirror->unknown, pw_problems_unref);
    pw_problems_unref(mirror->problems);
    g_ptr_array_unref(mirror->commits);
    g_ptr_array_unref(mirror->publications);
    g_ptr_array_unref(mirror->synced);
    g_clear_pointer(&mirror->known_warnings, g_hash_table_unref);
    g_clear_pointer(&mirror->records, g_ptr_array_unref);
    pw_block_list_free(mirror->blocked);
    g_ptr_array_unref(mirror->stand_ins);
    g_free(mirror);
}
