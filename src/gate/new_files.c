/* The checks that each new file must pass by itself. */
#include "gate/check.h"

#include "resolve/target_eval.h"

void pw_check_blocked(const PwCheck *check)
{
    const PwProposal *proposal = check->proposal;
    /* Where a whole index or snapshot is copied, nobody has asked for that very file. */
    bool is_incidental = proposal->kind == PW_PROPOSAL_ROLLBACK ||
                         proposal->kind == PW_PROPOSAL_IMPORT ||
                         (proposal->kind == PW_PROPOSAL_PROMOTE && !proposal->named->len);
    PW_FOREACH(PwEntry, entry, check->fresh) {
        const PwPin *blocker = pw_block_list_match_entry(check->evidence->blocked, entry);
        if (!blocker)
            continue;
        PwProblem *problem =
            pw_check_report(check, PW_PROBLEM_BLOCKED, entry, "%s is blocked by %s\nit is left out",
                            entry->name->text, blocker->place);
        problem->severity = is_incidental ? PW_SEVERITY_WARNING : PW_SEVERITY_ERROR;
        problem->refuses = PW_REFUSES_FILES_ANYWAY;
    }
}

void pw_check_former_bytes(const PwCheck *check)
{
    PW_FOREACH(PwEntry, entry, check->fresh) {
        PwEntry *published = pw_index_find(check->proposal->current, entry->name);
        const char *former =
            published ? published->file->sha256
                      : g_hash_table_lookup(check->evidence->former_sha256, entry->name->text);
        /* `replace` is no licence for an upstream to change a file. */
        bool is_asked_for =
            entry->origin == PW_ORIGIN_LOCAL || pw_proposal_copies_files(check->proposal);
        if (!former || !entry->file->sha256 || g_str_equal(former, entry->file->sha256) ||
            (is_asked_for && check->config->replace))
            continue;
        bool is_rollback = check->proposal->kind == PW_PROPOSAL_ROLLBACK;
        g_autofree char *remedy = g_strdup_printf(
            "\n%sset `replace = yes` in [index %s]",
            is_rollback ? "to bring those bytes back, "
                        : "give it a new version or build tag; or, for release candidates, ",
            check->next->name);
        PwProblem *problem = pw_check_report(
            check, PW_PROBLEM_CHANGED_FILE, entry,
            "%s has been published in %s with other bytes, and a published filename never "
            "changes\npublished sha256: %s\nthis file's sha256: %s%s",
            entry->name->text, check->next->name, former, entry->file->sha256,
            is_asked_for ? remedy : "");
        if (is_rollback)
            problem->refuses = PW_REFUSES_ALL;
    }
}

void pw_check_page_paths(const PwCheck *check)
{
    PwProblem *problem = NULL;
    PW_FOREACH(PwEntry, entry, check->fresh) {
        const char *obstacle =
            g_hash_table_lookup(check->evidence->taken_paths, entry->name->project);
        if (obstacle && problem && g_str_equal(problem->subject, entry->name->project))
            pw_problem_blame_file(problem, entry->name);
        else if (obstacle)
            problem = pw_check_report(check, PW_PROBLEM_PATH_TAKEN, entry, "%s", obstacle);
    }
}

void pw_check_in_pool(const PwCheck *check)
{
    PW_FOREACH(PwEntry, entry, check->fresh) {
        if (!g_hash_table_contains(check->evidence->not_in_pool, entry->name->text))
            continue;
        PwProblem *problem =
            pw_check_report(check, PW_PROBLEM_DELETED_FILE, entry,
                            "%s is no longer in the pool: gc has deleted it, or "
                            "it is lost or damaged\nto fetch it again, pin it and sync",
                            entry->name->text);
        /* A rollback that removed the new files but could not restore the old would break installs.
         */
        if (check->proposal->kind == PW_PROPOSAL_ROLLBACK)
            problem->refuses = PW_REFUSES_ALL;
    }
}

void pw_check_has_target(const PwCheck *check)
{
    if (check->proposal->kind != PW_PROPOSAL_ADD)
        return;
    const PwTargets *targets = check->config->targets;
    g_autoptr(PwTargetEval) eval = pw_target_eval_new(targets);
    PW_FOREACH(PwEntry, entry, check->fresh) {
        if (entry->origin != PW_ORIGIN_LOCAL ||
            pw_target_set_any(pw_target_eval_where_runs(eval, entry->file)))
            continue;
        g_autofree char *all = pw_targets_describe(targets, pw_targets_all(targets));
        pw_check_report(check, PW_PROBLEM_NO_TARGET, entry,
                        "%s runs on no target of %s, so what it needs cannot be mirrored\n"
                        "the index is for %s; add the wheel's platform and Python to the config",
                        entry->name->text, check->next->name, all);
    }
}

void pw_check_frozen(const PwCheck *check)
{
    PwProposalKind kind = check->proposal->kind;
    if (!check->config->frozen || !check->evidence->is_filled || !check->fresh->len ||
        (kind != PW_PROPOSAL_ADD && kind != PW_PROPOSAL_PROMOTE && kind != PW_PROPOSAL_IMPORT))
        return;
    PwProblem *problem =
        pw_problems_add(check->problems, PW_PROBLEM_FROZEN_CHANGED, check->next->name, NULL,
                        "%s is frozen, and this changes it", check->next->name);
    PW_FOREACH(PwEntry, entry, check->fresh)
        pw_problem_blame_file(problem, entry->name);
}
