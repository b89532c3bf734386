#include "ops/rules.h"

#include "base/text.h"
#include "db/reasons.h"
#include "ops/planning.h"
#include "resolve/closure.h"
#include "resolve/follow.h"
#include "site/pages.h"

bool pw_rules_have_place(PwMirror *mirror, const PwIndexRecord *record)
{
    g_autoptr(GError) error = NULL;
    const char *name = record->index->name;
    if ((record->stored && !record->retired) ||
        pw_pages_check_place(mirror->config->root, name, NULL, &error))
        return true;
    pw_problems_add(mirror->problems, PW_SEVERITY_ERROR, name, "%s", error->message);
    return false;
}

static PwIndex *last_chosen(PwMirror *mirror, const PwIndex *index)
{
    g_autoptr(GPtrArray) reasons = pw_reasons_new();
    pw_db_load_reasons(mirror->db, index->name, reasons);
    PwIndex *chosen = pw_index_new(index->name);
    for (unsigned i = 0; i < reasons->len; i++) {
        const PwReason *reason = reasons->pdata[i];
        const GPtrArray *files = pw_index_project(index, reason->project);
        const PwFile *file = pw_file_array_find_version(files, reason->project, reason->version);
        if (file)
            pw_index_put(chosen, file);
    }
    return chosen;
}

PwPlan *pw_rules_pinned(PwMirror *mirror, const PwIndex *index, const GPtrArray *lists)
{
    g_autoptr(PwIndex) chosen = last_chosen(mirror, index);
    return pw_closure_plan(pw_mirror_index_config(mirror, index->name), index, lists, chosen);
}

static bool has_block_errors(PwMirror *mirror, const PwIndexConfig *config, const PwIndex *index)
{
    g_autoptr(PwIndex) whole = pw_rules_without_block_list(mirror, index, index->name);
    g_autoptr(GPtrArray) breakages = pw_closure_breakages(config, whole, index);
    return breakages->len > 0;
}

static void apply_keep(PwMirror *mirror, const PwIndexConfig *config, PwIndex *index)
{
    g_autoptr(GPtrArray) unread = pw_problems_new();
    g_autoptr(GPtrArray) lists = pw_mirror_read_pins(mirror, config, unread);
    if (index->hold || pw_mirror_has_errors(mirror, index->name) ||
        pw_problems_count(unread, PW_SEVERITY_ERROR, NULL) ||
        has_block_errors(mirror, config, index))
        return;
    g_autoptr(PwPlan) pinned = pw_rules_pinned(mirror, index, lists);
    pw_closure_apply_keep(config, index, pinned->files);
}

void pw_rules_after_addition(PwMirror *mirror, PwCommit *commit, const GPtrArray *wanted)
{
    const PwIndexConfig *config = pw_mirror_index_config(mirror, commit->next->name);
    g_autoptr(GPtrArray) fresh = pw_index_files_not_in(commit->next, commit->record->index);
    if (!fresh->len)
        return;
    g_autoptr(PwIndex) old_yanks = pw_db_load_old_yanks(mirror->db, config->name);
    pw_follow_yanks(&(PwScope){.published = commit->record->index, .old_yanks = old_yanks},
                    commit->next);
    if (!*config->pins)
        g_clear_pointer(&commit->next->hold, g_free);
    if (config->frozen && commit->record->filled)
        pw_problems_add(mirror->problems, PW_SEVERITY_WARNING, config->name,
                        "%s is frozen, and this changes it", config->name);
    if (config->keep)
        apply_keep(mirror, config, commit->next);
    for (unsigned i = 0; i < wanted->len; i++) {
        const PwFile *file = wanted->pdata[i];
        if (!pw_file_array_find(fresh, file->name) || pw_index_find(commit->next, file->name))
            continue;
        g_ptr_array_add(commit->missed, g_strdup(file->name->text));
        pw_problems_add(mirror->problems, PW_SEVERITY_ERROR, config->name,
                        "%s is not published: it is older than the %u version%s that %s keeps\n"
                        "raise keep, or pin it",
                        file->name->text, config->keep, pw_text_plural(config->keep), config->name);
    }
}

GPtrArray *pw_rules_report_breakages(PwMirror *mirror, const PwIndex *before, const PwIndex *after,
                                     PwSeverity severity, const char *consequence)
{
    const PwIndexConfig *config = pw_mirror_index_config(mirror, after->name);
    g_autoptr(GPtrArray) breakages = pw_closure_breakages(config, before, after);
    GPtrArray *files = pw_file_array_new();
    for (unsigned i = 0; i < breakages->len; i++) {
        const PwBreakage *breakage = breakages->pdata[i];
        g_autofree char *release = pw_file_release_text(breakage->file);
        if (!i || !pw_file_same_release(breakage->file, files->pdata[i - 1]))
            pw_problems_add(mirror->problems, severity, after->name, "%s %s\n%s", release,
                            consequence, breakage->why);
        g_ptr_array_add(files, pw_file_ref(breakage->file));
    }
    return files;
}

static void drop_new_breakages(PwMirror *mirror, PwCommit *commit, const PwIndex *whole,
                               const char *consequence)
{
    g_autoptr(GPtrArray) broken =
        pw_rules_report_breakages(mirror, whole, commit->next, PW_SEVERITY_ERROR, consequence);
    for (unsigned i = 0; i < broken->len; i++)
        if (!pw_index_find(commit->record->index, ((PwFile *)broken->pdata[i])->name))
            pw_index_drop(commit->next, broken->pdata[i]);
}

PwIndex *pw_rules_without_block_list(PwMirror *mirror, const PwIndex *index, const char *source)
{
    g_autoptr(PwIndex) departed = pw_db_load_blocked(mirror->db, source);
    g_autoptr(GPtrArray) blocked = pw_index_files(departed);
    PwIndex *whole = pw_index_copy(index);
    for (unsigned i = 0; i < blocked->len; i++)
        if (!pw_index_find(index, ((PwFile *)blocked->pdata[i])->name))
            pw_index_put(whole, blocked->pdata[i]);
    return whole;
}

/* The record of a block can be lost with the database, and a source may mirror no dependencies. */
static void drop_stranded(PwMirror *mirror, PwCommit *commit)
{
    const PwIndexConfig *config = pw_config_index(mirror->config, commit->next->name);
    g_autoptr(GPtrArray) fresh = pw_index_files_not_in(commit->next, commit->record->index);
    g_autoptr(GPtrArray) stranded =
        config ? pw_closure_stranded(config, commit->next, fresh) : NULL;
    for (unsigned i = 0; stranded && i < stranded->len; i++) {
        const PwBreakage *breakage = stranded->pdata[i];
        pw_problems_add(mirror->problems, PW_SEVERITY_ERROR, config->name,
                        "%s would not install from %s, and is left out\n%s",
                        breakage->file->name->text, config->name, breakage->why);
        pw_index_drop(commit->next, breakage->file);
    }
}

void pw_rules_leave_out_broken(PwMirror *mirror, PwCommit *commit, const char *source)
{
    g_autoptr(PwIndex) whole = pw_rules_without_block_list(mirror, commit->next, source);
    drop_new_breakages(mirror, commit, whole, "needs what the block list took out");
    drop_stranded(mirror, commit);
}

unsigned pw_rules_screen_returning(PwMirror *mirror, PwCommit *commit, PwSeverity when_blocked)
{
    const PwIndex *current = commit->record->index;
    g_autoptr(PwIndex) whole = pw_index_copy(commit->next);
    g_autoptr(GPtrArray) fresh = pw_index_files_not_in(whole, current);
    unsigned deleted = 0;
    for (unsigned i = 0; i < fresh->len; i++) {
        const PwFile *file = fresh->pdata[i];
        bool is_blocked = pw_scope_blocker(&(PwScope){.blocked = mirror->blocked}, file);
        g_autofree char *refusal = pw_planning_refusal(mirror, current, file);
        if (!refusal && !pw_pool_has(mirror->pool, file)) {
            refusal = g_strdup_printf(
                "%s is no longer in the pool: gc has deleted it, or it is lost", file->name->text);
            deleted++;
        }
        if (!refusal)
            continue;
        pw_problems_add(mirror->problems, is_blocked ? when_blocked : PW_SEVERITY_ERROR,
                        current->name, "%s%s", refusal, is_blocked ? "\nit is left out" : "");
        pw_index_drop(commit->next, file);
        if (pw_index_find(current, file->name) && !is_blocked)
            pw_index_put(commit->next, pw_index_find(current, file->name));
    }
    drop_new_breakages(mirror, commit, whole, "cannot be had without what is left out");
    return deleted;
}
