#include "gate/proposal.h"

#include "model/problem_sum.h"

static void clear_broken(void *data)
{
    pw_entry_unref(((PwBrokenWheel *)data)->entry);
}

PwProposal *pw_proposal_new(PwProposalKind kind, const PwIndex *current)
{
    PwProposal *proposal = g_new(PwProposal, 1);
    *proposal =
        (PwProposal){.kind = kind,
                     .current = current,
                     .edited = pw_index_copy(current),
                     .plans = g_ptr_array_new_with_free_func((GDestroyNotify)pw_plan_unref),
                     .named = pw_entry_array_new(),
                     .problems = pw_problems_new(),
                     .missed = g_ptr_array_new_with_free_func(g_free),
                     .renames = pw_renames_new(),
                     .open = pw_problems_new(),
                     .broken = g_array_new(false, false, sizeof(PwBrokenWheel)),
                     .refused = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(proposal->broken, clear_broken);
    return proposal;
}

void pw_proposal_free(PwProposal *proposal)
{
    pw_index_free(proposal->edited);
    g_ptr_array_unref(proposal->plans);
    pw_entry_array_unref(proposal->named);
    pw_problems_unref(proposal->problems);
    g_ptr_array_unref(proposal->missed);
    g_ptr_array_unref(proposal->renames);
    g_clear_pointer(&proposal->next, pw_index_free);
    pw_problems_unref(proposal->open);
    g_array_unref(proposal->broken);
    g_free(proposal->settings_digest);
    g_hash_table_unref(proposal->refused);
    g_free(proposal);
}

void pw_proposal_add_plan(PwProposal *proposal, PwPlan *plan)
{
    g_ptr_array_add(proposal->plans, pw_plan_ref(plan));
    pw_problems_add_all(proposal->problems, plan->problems, proposal->current->name);
}

bool pw_proposal_is_new(const PwProposal *proposal, PwEntry *entry)
{
    PwEntry *published = pw_index_find(proposal->current, entry->name);
    return !published || g_strcmp0(published->file->sha256, entry->file->sha256) != 0;
}

static void take_out_refused(const PwProposal *proposal, PwIndex *index)
{
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(index, proposal->current);
    PW_FOREACH(PwEntry, entry, fresh) {
        if (!g_hash_table_contains(proposal->refused, entry->name->text))
            continue;
        PwEntry *published = pw_index_find(proposal->current, entry->name);
        if (published)
            pw_index_put(index, published);
        else
            pw_index_drop(index, entry);
    }
}

PwIndex *pw_proposal_assemble(const PwProposal *proposal)
{
    PwIndex *index = pw_index_copy(proposal->edited);
    PW_FOREACH(const PwPlan, plan, proposal->plans) {
        g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(plan->files, index);
        PW_FOREACH(PwEntry, entry, fresh)
            pw_index_put(index, entry);
    }
    if (g_hash_table_size(proposal->refused))
        take_out_refused(proposal, index);
    return index;
}

bool pw_proposal_refuse(PwProposal *proposal, const PwProblem *error)
{
    bool refuses = false;
    PW_FOREACH(PwPlan, plan, proposal->plans)
        refuses |= pw_plan_refuse(plan, error, proposal->current);
    PW_FOREACH(const PwFilename, name, error->files) {
        PwEntry *entry = pw_index_find(proposal->edited, name);
        if (entry && pw_proposal_is_new(proposal, entry))
            refuses |= g_hash_table_add(proposal->refused, g_strdup(name->text));
    }
    return refuses;
}

GPtrArray *pw_proposal_missed(const PwProposal *proposal)
{
    GPtrArray *missed = g_ptr_array_new_with_free_func(g_free);
    PW_FOREACH(const char, text, proposal->missed)
        g_ptr_array_add(missed, g_strdup(text));
    PW_FOREACH(const PwPlan, plan, proposal->plans)
        PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes) {
            const PwPin *pin = outcome->pin;
            /* A repair that fails was not asked for; its wheel has an open problem instead. */
            if (!outcome->failed || (pin->only && proposal->kind == PW_PROPOSAL_SYNC))
                continue;
            g_ptr_array_add(
                missed, pin->only ? g_strdup(pin->place)
                                  : g_strdup_printf("%s (%s)", pin->requirement->text, pin->place));
        }
    return missed;
}

GPtrArray *pw_proposal_renames(const PwProposal *proposal)
{
    GPtrArray *renames = g_ptr_array_new();
    g_ptr_array_extend(renames, proposal->renames, NULL, NULL);
    PW_FOREACH(const PwPlan, plan, proposal->plans)
        g_ptr_array_extend(renames, plan->renames, NULL, NULL);
    return renames;
}

bool pw_proposal_copies_files(const PwProposal *proposal)
{
    return proposal->kind == PW_PROPOSAL_PROMOTE || proposal->kind == PW_PROPOSAL_ROLLBACK;
}

static bool is_among(const PwProblem *problem, const PwProblems *problems)
{
    PW_FOREACH(const PwProblem, other, problems)
        if (other->code == problem->code && g_strcmp0(other->release, problem->release) == 0 &&
            g_strcmp0(other->targets, problem->targets) == 0)
            return true;
    return false;
}

/* None of these is damage, so `verify` fails only for one that the config denies. */
static void add_as_warning(PwProblems *told, const PwProblem *problem)
{
    PwProblem *copy = pw_problems_add_copy(told, problem, problem->index);
    if (copy->severity == PW_SEVERITY_ERROR)
        copy->severity = PW_SEVERITY_WARNING;
}

PwProblems *pw_proposal_open_to_report(const PwProposal *proposal, const PwProblems *already_open)
{
    PwProposalKind kind = proposal->kind;
    PwProblems *told = pw_problems_new();
    PW_FOREACH(const PwProblem, problem, proposal->is_refused ? NULL : proposal->open)
        if (kind == PW_PROPOSAL_VERIFY)
            add_as_warning(told, problem);
        else if (kind == PW_PROPOSAL_SYNC || kind == PW_PROPOSAL_BLOCK ||
                 !is_among(problem, already_open))
            pw_problems_add_copy(told, problem, problem->index);
    if (kind == PW_PROPOSAL_IMPORT)
        pw_problems_sum_up(told, "`pinwheel status` shows each");
    return told;
}
