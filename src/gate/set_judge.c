#include "gate/set_judge.h"

#include "gate/collisions.h"
#include "gate/gpu_support.h"

/* One fault, over all the sets and targets that have it. */
typedef struct {
    PwProblem *problem;
    PwTargetSet targets;
    GHashTable *blamed; /* PwEntry */
} Fault;

typedef struct {
    const PwSetJudge *judge;
    PwProblems *problems;
    GHashTable *faults; /* by headline */
} FaultLog;

static void free_fault(void *data)
{
    g_autofree Fault *fault = data;
    g_hash_table_unref(fault->blamed);
}

/* Any of these may be the new wheel that brings the fault, and so the one to refuse. */
static void blame(Fault *fault, const PwSetWheel *wheel)
{
    PwEntry *entries[] = {wheel->entry, wheel->named->entry};
    for (unsigned i = 0; i < G_N_ELEMENTS(entries); i++)
        if (g_hash_table_add(fault->blamed, (void *)entries[i]))
            pw_problem_blame_file(fault->problem, entries[i]->name);
}

static void add_finding(FaultLog *found, const PwFinding *finding, PwTargetSet targets)
{
    Fault *fault = g_hash_table_lookup(found->faults, finding->headline);
    if (!fault) {
        fault = g_new0(Fault, 1);
        fault->problem = pw_problems_add(found->problems, finding->code, found->judge->config->name,
                                         finding->wheel->entry->name->project, "%s%s",
                                         finding->headline, finding->details->str);
        fault->blamed = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(found->faults, g_strdup(finding->headline), fault);
    }
    fault->targets = pw_target_set_union(fault->targets, targets);
    blame(fault, finding->wheel);
    if (finding->other)
        blame(fault, finding->other);
}

static void name_targets(void *headline G_GNUC_UNUSED, void *value, void *data)
{
    const Fault *fault = value;
    const PwTargets *targets = data;
    if (pw_target_set_equal(fault->targets, pw_targets_all(targets)))
        return;
    g_autofree char *text = pw_targets_describe(targets, fault->targets);
    g_autofree char *message = fault->problem->message;
    fault->problem->message = g_strconcat(message, "\nthis is on ", text, NULL);
}

static void find_refusals(const PwWheelSet *set, PwFindings *findings)
{
    PW_FOREACH(const PwSetWheel, wheel, set->wheels)
        if (wheel->facts && wheel->facts->refusal)
            pw_finding_add_line(pw_findings_add(findings, PW_PROBLEM_UNINSPECTED, wheel, NULL,
                                                "cannot be judged in full"),
                                "%s", wheel->facts->refusal);
}

static void judge_on(FaultLog *found, const PwWheelSet *set, PwTargetSet targets)
{
    const PwSetJudge *judge = found->judge;
    g_autoptr(PwFindings) findings = pw_findings_new();
    find_refusals(set, findings);
    pw_find_collisions(set, findings);
    pw_find_unloadable(set, findings, judge->needs);
    if (pw_wheel_set_linux_machine(set) && judge->gpus)
        pw_find_unsupported_gpus(set, judge->gpus, findings);
    if (pw_wheel_set_linux_machine(set) && judge->driver)
        pw_find_old_driver(set, judge->driver, findings);
    PW_FOREACH(const PwFinding, finding, findings)
        add_finding(found, finding, targets);
    if (judge->visit)
        judge->visit(set, judge->data);
}

static PwSetWheels *load_wheels(const PwInstallSet *set, const PwFactsSource *source)
{
    PwSetWheels *wheels = pw_set_wheels_new();
    PW_FOREACH_VALUE(const PwSetMember, member, set->members) {
        PwSetWheel *wheel = g_new(PwSetWheel, 1);
        pw_set_wheels_append(wheels, wheel);
        *wheel = (PwSetWheel){member->entry, source->load(member->entry->file, source->data),
                              wheels->pdata[member->named], member->place};
    }
    return wheels;
}

static void judge_set(FaultLog *found, const PwInstallSet *set)
{
    const PwSetJudge *judge = found->judge;
    const PwTargets *all = judge->config->targets;
    g_autoptr(PwSetWheels) wheels = load_wheels(set, judge->source);
    for (unsigned i = 0; i < all->platforms->len; i++) {
        PwTargetSet targets = pw_target_set_intersect(set->targets, pw_targets_of_platform(all, i));
        if (!pw_target_set_any(targets))
            continue;
        unsigned first = pw_target_set_first(targets);
        PwWheelSet on_platform = {
            wheels,       pw_targets_platform(all, first), pw_targets_python(all, first),
            judge->glibc, judge->config->cuda.major,       judge->source};
        judge_on(found, &on_platform, targets);
    }
}

void pw_sets_judge(const PwSetJudge *judge, const GPtrArray *sets, PwProblems *problems)
{
    g_autoptr(GHashTable) faults =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_fault);
    FaultLog found = {judge, problems, faults};
    PW_FOREACH(const PwInstallSet, set, sets)
        judge_set(&found, set);
    g_hash_table_foreach(faults, name_targets, judge->config->targets);
}

PwEntryArray *pw_sets_standalone_wheels(const PwIndex *index, const GPtrArray *pinned_sets)
{
    g_autoptr(PwEntryArray) entries = pw_index_entries(index);
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    PW_FOREACH(const PwInstallSet, set, pinned_sets)
        PW_FOREACH_VALUE(const PwSetMember, member, set->members)
            g_hash_table_add(wanted, member->entry->name->project);
    PW_FOREACH(PwEntry, entry, entries)
        PW_FOREACH(const PwRequirement, requirement, entry->file->metadata->requires)
            if (!g_str_equal(requirement->project, entry->name->project))
                g_hash_table_add(wanted, requirement->project);
    PwEntryArray *wheels = pw_entry_array_new();
    PW_FOREACH(PwEntry, entry, entries)
        if (pw_filename_is_wheel(entry->name) && !pw_entry_yanked(entry) &&
            (entry->origin == PW_ORIGIN_LOCAL ||
             !g_hash_table_contains(wanted, entry->name->project)))
            pw_entry_array_add(wheels, entry);
    return wheels;
}
