#include "resolve/lock_errors.h"

#include "base/text.h"

#define MOST_LISTED 3

static const PwCandidate *find_candidate(const PwProjectCandidates *available,
                                         const PwFilename *name)
{
    for (unsigned i = pw_candidates_position(available, name->version);
         i < available->candidates->len; i++) {
        const PwCandidate *candidate = g_ptr_array_index(available->candidates, i);
        if (g_str_equal(candidate->file->name->text, name->text))
            return candidate;
    }
    return NULL;
}

static void append_names(GString *text, const char *heading, const GPtrArray *names)
{
    g_autofree char *list = pw_text_list(names, MOST_LISTED);
    if (names->len)
        g_string_append_printf(text, "\n%s: %s", heading, list);
}

/* Lines that each start with a newline; none if nothing is amiss. */
static GString *describe_files(const PwPlan *plan, PwCandidates *known, const PwOutcome *outcome)
{
    const PwResolveContext *context = known->context;
    const PwPin *pin = outcome->pin;
    const PwProjectCandidates *available =
        g_hash_table_lookup(known->by_project, pin->requirement->project);
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    PW_FOREACH(const PwLink, link, available ? pin->files : NULL) {
        const PwFilename *name = link->name;
        PwEntry *planned = pw_index_find(plan->files, name);
        if ((!name->tags && !context->config->sdists) ||
            (planned && g_strcmp0(planned->file->sha256, link->sha256) == 0))
            continue;
        const PwCandidate *candidate = find_candidate(available, name);
        bool differs = candidate && candidate->file->sha256 && link->sha256 &&
                       !g_str_equal(candidate->file->sha256, link->sha256);
        if ((differs || !candidate) &&
            pw_target_set_overlaps(outcome->wanted,
                                   pw_targets_for_tags(context->config->targets, name->tags)))
            g_ptr_array_add(differs ? changed : absent, name->text);
    }
    GString *text = g_string_new(NULL);
    append_names(text, "upstream does not list", absent);
    append_names(text, "upstream or this index has other bytes under the name", changed);
    if (text->len && pin->unlisted_host)
        g_string_append_printf(text, "\nto fetch from the lock's own URL, add %s to url_hosts",
                               pin->unlisted_host);
    return text;
}

static GHashTable *map_errors(const PwProblems *problems)
{
    GHashTable *by_pin = g_hash_table_new(NULL, NULL);
    PW_FOREACH(PwProblem, problem, problems)
        PW_FOREACH(void, pin, problem->code == PW_PROBLEM_UNRESOLVABLE ? problem->pins : NULL)
            g_hash_table_insert(by_pin, pin, problem);
    return by_pin;
}

void pw_lock_errors_report(PwPlan *plan, PwCandidates *known)
{
    g_autoptr(GHashTable) errors = map_errors(plan->problems);
    PW_FOREACH_VALUE(const PwOutcome, outcome, plan->outcomes) {
        const PwPin *pin = outcome->pin;
        /* After a rename, the files have another project's name. */
        if (!pin->is_locked || (outcome->newest && pw_entry_alias_of(outcome->newest)))
            continue;
        g_autoptr(GString) text = describe_files(plan, known, outcome);
        PwProblem *problem = g_hash_table_lookup(errors, pin);
        if (text->len && problem)
            pw_text_set(&problem->message, g_string_prepend(text, problem->message)->str);
        else if (text->len && !outcome->failed)
            pw_problems_add(plan->problems, PW_PROBLEM_UNRESOLVABLE, plan->files->name,
                            pin->requirement->project, "%s: %s lacks some of its locked files%s",
                            pin->place, pin->requirement->text, text->str);
    }
}
