#include "gate/gate.h"

#include "base/digest.h"
#include "gate/check.h"
#include "gate/keep.h"
#include "gate/yanks.h"

typedef enum {
    BY_NAME = 1 << 0,    /* it needs no more than names and metadata, so it can spare a download */
    STAYS_OPEN = 1 << 1, /* its problems are about the index, and not about the change */
} CheckFlags;

typedef struct {
    PwProblemCode code; /* the main one that it reports */
    unsigned flags;
    void (*run)(const PwCheck *check);
} CheckRow;

/* In order. Once a check has refused something, the later ones wait for the next round. */
static const CheckRow checks[] = {
    {PW_PROBLEM_BLOCKED, BY_NAME, pw_check_blocked},
    {PW_PROBLEM_CHANGED_FILE, BY_NAME, pw_check_former_bytes},
    {PW_PROBLEM_PATH_TAKEN, BY_NAME, pw_check_page_paths},
    {PW_PROBLEM_NO_TARGET, BY_NAME, pw_check_has_target},
    {PW_PROBLEM_DELETED_FILE, 0, pw_check_in_pool},
    {PW_PROBLEM_WRONG_ACCELERATOR, BY_NAME | STAYS_OPEN, pw_check_accelerator},
    {PW_PROBLEM_VULNERABLE, BY_NAME | STAYS_OPEN, pw_check_vulnerable},
    {PW_PROBLEM_MALWARE, 0, pw_check_taken_out},
    {PW_PROBLEM_LABEL_MISMATCH, BY_NAME | STAYS_OPEN, pw_check_labels},
    {PW_PROBLEM_TOO_OLD, 0, pw_check_too_old},
    {PW_PROBLEM_STILL_NEEDED, 0, pw_check_still_needed},
    {PW_PROBLEM_MISSING_DEPENDENCY, 0, pw_check_copied_dependencies},
    {PW_PROBLEM_STILL_NEEDED, 0, pw_check_rollback_breaks_nothing},
    {PW_PROBLEM_BLOCKED_DEPENDENCY, STAYS_OPEN, pw_check_blocked_dependencies},
    {PW_PROBLEM_UNINSTALLABLE, STAYS_OPEN, pw_check_installable},
    {PW_PROBLEM_INCOMPLETE, STAYS_OPEN, pw_check_incomplete},
    {PW_PROBLEM_INCOMPLETE, 0, pw_check_first_promotion},
    {PW_PROBLEM_CONFLICT, 0, pw_check_own_pins},
    /* It also finds the other problems of install sets, which are costly to make twice. */
    {PW_PROBLEM_UNLOADABLE, STAYS_OPEN, pw_check_install_sets},
    {PW_PROBLEM_DROPPED_GPU, STAYS_OPEN, pw_check_dropped_gpus},
    {PW_PROBLEM_STALE, STAYS_OPEN, pw_check_stale},
    {PW_PROBLEM_FROZEN_CHANGED, 0, pw_check_frozen},
};

static const struct {
    bool drops_blocked; /* published files too; new ones are always refused */
    bool extends_yanks;
    bool adds;              /* so `keep` applies */
    bool is_all_or_nothing; /* a denied problem that it brings refuses all of it */
} kinds[] = {
    [PW_PROPOSAL_SYNC] = {.drops_blocked = true, .extends_yanks = true, .adds = true},
    [PW_PROPOSAL_BLOCK] = {.drops_blocked = true},
    [PW_PROPOSAL_ADD] = {.extends_yanks = true, .adds = true},
    [PW_PROPOSAL_IMPORT] = {0},
    [PW_PROPOSAL_PROMOTE] = {.extends_yanks = true, .adds = true},
    [PW_PROPOSAL_ROLLBACK] = {.is_all_or_nothing = true},
    [PW_PROPOSAL_YANK] = {.extends_yanks = true, .is_all_or_nothing = true},
    [PW_PROPOSAL_REMOVE] = {.is_all_or_nothing = true},
    [PW_PROPOSAL_VERIFY] = {0},
    [PW_PROPOSAL_RECORD] = {0},
};

static char *digest_config(const PwEvidence *evidence)
{
    const PwIndexConfig *config = evidence->config;
    g_autofree char *targets = pw_targets_format(config->targets, pw_targets_all(config->targets));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s %s %d %d %d %u %u %s", PACKAGE_VERSION, targets, config->dependencies,
                    evidence->is_configured, config->inspect, evidence->unread_count,
                    config->cuda.major, config->driver ?: "");
    PW_FOREACH(const PwGpu, gpu, config->gpus)
        g_string_append_printf(text, ",%s", gpu->name);
    return pw_sha256(text->str, text->len);
}

/* Changes with anything, beside the files, that could change a check's answer. The first word
 * leaves out the pins, which change far more often. */
static char *digest_settings(const PwProposal *proposal, const PwEvidence *evidence)
{
    g_autofree char *pins = pw_pin_lists_digest(evidence->lists);
    g_autoptr(GString) text = g_string_new(pins);
    g_autoptr(PwProblems) gaps = pw_check_gaps(proposal, evidence);
    PW_FOREACH(const PwProblem, gap, gaps)
        g_string_append_printf(text, " %s %s", gap->subject, gap->targets);
    g_autofree char *of_config = digest_config(evidence);
    g_autofree char *of_pins = pw_sha256(text->str, text->len);
    return g_strconcat(of_config, " ", of_pins, NULL);
}

static void drop_blocked(const PwProposal *proposal, const PwBlockList *blocked, PwIndex *index)
{
    g_autoptr(PwEntryArray) entries = pw_block_list_match_index(blocked, proposal->current);
    PW_FOREACH(PwEntry, entry, entries)
        pw_index_drop(index, entry);
}

static bool has_errors(const PwProblems *problems)
{
    return pw_problems_count(problems, PW_SEVERITY_ERROR, NULL) > 0;
}

/* Returns whether `keep` dropped anything. */
static bool build_next(PwProposal *proposal, const PwEvidence *evidence, bool may_apply_keep)
{
    g_clear_pointer(&proposal->next, pw_index_free);
    PwIndex *next = proposal->next = pw_proposal_assemble(proposal);
    if (kinds[proposal->kind].drops_blocked)
        drop_blocked(proposal, evidence->blocked, next);
    if (kinds[proposal->kind].extends_yanks)
        pw_yanks_extend(next, proposal->current, evidence->old_yanks);
    if (!kinds[proposal->kind].adds)
        return false;

    if (proposal->kind != PW_PROPOSAL_SYNC) {
        g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(next, proposal->current);
        if (!fresh->len)
            return false;
        /* A promoted snapshot is held only until more files come. */
        if (!*evidence->config->pins)
            g_clear_pointer(&next->hold, g_free);
    }
    return may_apply_keep && !evidence->has_other_errors && !has_errors(proposal->problems) &&
           pw_keep_apply(proposal, evidence, next);
}

static bool blames_the_same(const PwProblems *problems, const PwProblem *problem)
{
    PW_FOREACH(const PwFilename, name, problem->files)
        if (!pw_check_has_blamed(problems, problem->code, name))
            return false;
    return true;
}

/* Whether the check finds an error that the index does not have as it is. */
static bool brings_error(const CheckRow *row, const PwCheck *check)
{
    if (!(row->flags & STAYS_OPEN) || !has_errors(check->problems))
        return false;
    g_autoptr(PwProblems) before = pw_problems_new();
    g_autoptr(PwEntryArray) none = pw_entry_array_new();
    PwCheck as_it_is = {
        check->proposal,    check->evidence,   check->config, check->proposal->current, none,
        .judges_all = true, .problems = before};
    row->run(&as_it_is);
    PW_FOREACH(const PwProblem, problem, check->problems)
        if (problem->severity == PW_SEVERITY_ERROR &&
            pw_problem_code_can_be_allowed(problem->code) && !blames_the_same(before, problem))
            return true;
    return false;
}

/* Refuses what the check's errors blame. Those errors join the proposal's. */
static bool refuse_blamed(PwProposal *proposal, const CheckRow *row, const PwCheck *check)
{
    if (proposal->is_served_already && row->flags & STAYS_OPEN)
        return false;
    bool refuses_all = kinds[proposal->kind].is_all_or_nothing && brings_error(row, check);
    bool refuses_any = false;
    PW_FOREACH(const PwProblem, problem, check->problems) {
        bool is_error = problem->severity == PW_SEVERITY_ERROR;
        bool refuses = is_error && (refuses_all || problem->refuses == PW_REFUSES_ALL);
        proposal->is_refused |= refuses;
        if (is_error || problem->refuses == PW_REFUSES_FILES_ANYWAY)
            refuses |= pw_proposal_refuse(proposal, problem) ||
                       (is_error && problem->files && !(row->flags & STAYS_OPEN));
        if (refuses)
            pw_problems_add_copy(proposal->problems, problem, proposal->next->name);
        refuses_any |= refuses;
    }
    return refuses_any;
}

/* False if a check refused something. `passing` gets the problems that are about the change. */
static bool run_checks(PwProposal *proposal, const PwEvidence *evidence, PwProblems *passing)
{
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(proposal->next, proposal->current);
    PwCheck check = {proposal,
                     evidence,
                     evidence->config,
                     proposal->next,
                     fresh,
                     .plan = proposal->plans->len ? proposal->plans->pdata[0] : NULL,
                     .broken = proposal->broken};
    check.judges_all = proposal->kind == PW_PROPOSAL_VERIFY ||
                       g_strcmp0(proposal->settings_digest, evidence->settings_digest) != 0;
    check.only_pins_differ = proposal->kind != PW_PROPOSAL_VERIFY && evidence->settings_digest &&
                             strncmp(proposal->settings_digest, evidence->settings_digest,
                                     strcspn(proposal->settings_digest, " ")) == 0;
    g_ptr_array_set_size(&proposal->open->untyped, 0);
    g_array_set_size(proposal->broken, 0);

    for (const CheckRow *row = checks; row < checks + G_N_ELEMENTS(checks); row++) {
        g_autoptr(PwProblems) found = check.problems = pw_problems_new();
        row->run(&check);
        pw_policy_apply(&evidence->config->policy, found);
        if (refuse_blamed(proposal, row, &check))
            return false;
        PW_FOREACH(PwProblem, problem, found) {
            problem->is_from_gate = row->flags & STAYS_OPEN;
            pw_problems_add_copy(problem->is_from_gate ? proposal->open : passing, problem,
                                 proposal->next->name);
        }
    }
    return true;
}

void pw_gate_judge(PwProposal *proposal, const PwEvidence *evidence)
{
    if (proposal->kind == PW_PROPOSAL_RECORD) {
        g_clear_pointer(&proposal->next, pw_index_free);
        proposal->next = pw_proposal_assemble(proposal);
        return;
    }
    pw_policy_apply(&evidence->config->policy, proposal->problems);
    PW_FOREACH(const PwProblem, problem, proposal->problems)
        if (problem->severity == PW_SEVERITY_ERROR)
            pw_proposal_refuse(proposal, problem);
    g_free(proposal->settings_digest);
    proposal->settings_digest = digest_settings(proposal, evidence);

    bool may_apply_keep = true;
    while (!proposal->is_refused) {
        g_autoptr(PwProblems) passing = pw_problems_new();
        bool has_dropped = build_next(proposal, evidence, may_apply_keep);
        if (!run_checks(proposal, evidence, passing))
            continue;
        /* Nothing is dropped from an index that has an error. */
        may_apply_keep = !has_errors(proposal->open) && !has_errors(passing);
        if (may_apply_keep || !has_dropped) {
            pw_problems_add_all(proposal->problems, passing, proposal->next->name);
            return;
        }
    }
}

/* The errors that the names of `index`'s new entries give. */
static PwProblems *screen(const PwProposal *proposal, const PwEvidence *evidence,
                          const PwIndex *index, const PwPlan *plan)
{
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(index, proposal->current);
    g_autoptr(PwProblems) found = pw_problems_new();
    PwCheck check = {proposal, evidence, evidence->config, index, fresh, plan, .problems = found};
    for (const CheckRow *row = checks; fresh->len && row < checks + G_N_ELEMENTS(checks); row++)
        if (row->flags & BY_NAME)
            row->run(&check);
    pw_policy_apply(&evidence->config->policy, found);

    PwProblems *errors = pw_problems_new();
    PW_FOREACH(const PwProblem, problem, found)
        if (problem->severity == PW_SEVERITY_ERROR && problem->files &&
            pw_entry_array_find(fresh, problem->files->pdata[0]))
            pw_problems_add_copy(errors, problem, index->name);
    return errors;
}

void pw_gate_screen_plan(const PwProposal *proposal, const PwEvidence *evidence, PwPlan *plan)
{
    /* Whoever adds a wheel has built it for each target that it runs on. */
    PW_FOREACH(PwProblem, problem, proposal->kind == PW_PROPOSAL_ADD ? plan->problems : NULL)
        if (problem->code == PW_PROBLEM_GAP)
            problem->severity = PW_SEVERITY_ERROR;
    pw_policy_apply(&evidence->config->policy, plan->problems);
    g_autoptr(PwProblems) errors = screen(proposal, evidence, plan->files, plan);
    pw_problems_add_all(plan->problems, errors, plan->files->name);
    PW_FOREACH(const PwProblem, problem, plan->problems)
        if (problem->severity == PW_SEVERITY_ERROR)
            pw_plan_refuse(plan, problem, proposal->current);
}

bool pw_gate_screen_wheel(PwProposal *proposal, const PwEvidence *evidence, PwEntry *wheel)
{
    g_autoptr(PwIndex) alone = pw_index_new(proposal->current->name);
    pw_index_put(alone, wheel);
    g_autoptr(PwProblems) errors = screen(proposal, evidence, alone, NULL);
    pw_problems_add_all(proposal->problems, errors, alone->name);
    return errors->len == 0;
}
