#include "resolve/pinned.h"

#include "resolve/closure.h"

static PwEntry *entry_for(const PwIndex *index, const PwReason *reason)
{
    return pw_index_find_version(index, reason->project, reason->version);
}

static PwIndex *last_chosen(const PwIndex *index, const GPtrArray *reasons)
{
    PwIndex *chosen = pw_index_new(index->name);
    PW_FOREACH(const PwReason, reason, reasons)
        if (entry_for(index, reason))
            pw_index_put(chosen, entry_for(index, reason));
    return chosen;
}

PwPlan *pw_pinned_plan(const PwIndexConfig *config, const PwIndex *index, const GPtrArray *lists,
                       const GPtrArray *reasons)
{
    g_autoptr(PwIndex) chosen = last_chosen(index, reasons);
    return pw_closure_plan(config, PW_RESOLVE_AS_PIP, index, lists, chosen);
}

static void protect(PwPlan *plan, PwEntry *entry, const PwReason *reason)
{
    pw_index_put(plan->files, entry);
    pw_reasons_add(plan->reasons, reason);
}

static void protect_likely_release(PwPlan *plan, const PwPin *pin, const PwIndex *index,
                                   const PwIndex *chosen)
{
    g_autoptr(PwEntryArray) synced = pw_index_matching(chosen, pin->requirement);
    g_autoptr(PwEntryArray) any = pw_index_matching(index, pin->requirement);
    const PwEntryArray *matches = synced->len ? synced : any;
    if (!matches->len)
        return;
    PwEntry *entry = matches->pdata[matches->len - 1];
    protect(plan, entry,
            &(PwReason){entry->name->project, (char *)pw_version_text(entry->name->version),
                        pin->requirement->text, .place = pin->place});
}

PwPlan *pw_pinned_protected(const PwIndexConfig *config, const PwIndex *index,
                            const GPtrArray *lists, const GPtrArray *reasons)
{
    g_autoptr(PwIndex) chosen = last_chosen(index, reasons);
    PwPlan *plan = pw_closure_plan(config, PW_RESOLVE_AS_PIP, index, lists, chosen);
    PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes)
        if (outcome->failed)
            protect_likely_release(plan, outcome->pin, index, chosen);
    PW_FOREACH(const PwReason, reason, pw_pin_lists_have_errors(lists) ? reasons : NULL)
        if (entry_for(index, reason))
            protect(plan, entry_for(index, reason), reason);
    return plan;
}
