#include "resolve/facts.h"

/* The facts of one file. */
typedef struct {
    PwValueSet *values;   /* it, and the files of its release that need no try of their own */
    GHashTable *by_extra; /* to a GPtrArray of PwFact; NULL until an extra is asked for */
    GPtrArray *plain;     /* those without an extra */
} FileFacts;

static void free_file_facts(void *data)
{
    FileFacts *file = data;
    g_free(file->values);
    g_clear_pointer(&file->by_extra, g_hash_table_unref);
    g_clear_pointer(&file->plain, g_ptr_array_unref);
    g_free(file);
}

static void free_project(void *data)
{
    PwProjectVariable *project = data;
    pw_domain_clear(&project->domain);
    g_clear_pointer(&project->extras, g_hash_table_unref);
    g_ptr_array_unref(project->facts);
    g_free(project);
}

static void free_fact(void *data)
{
    PwFact *fact = data;
    pw_dependency_unref(fact->dependency);
    g_free(fact->values);
    g_clear_pointer(&fact->unmet, g_ptr_array_unref);
    g_free(fact);
}

void pw_facts_init(PwFacts *facts, PwChooser *chooser, const GPtrArray *pins,
                   GHashTable *constraints)
{
    *facts =
        (PwFacts){.chooser = chooser,
                  .constraints = constraints,
                  .pubgrub = pw_pubgrub_new(),
                  .only = g_hash_table_new(g_str_hash, g_str_equal),
                  .projects = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_project),
                  .requirements = g_hash_table_new_full(NULL, NULL, NULL, free_file_facts),
                  .all = g_ptr_array_new_with_free_func(free_fact)};
    facts->follows_dependencies = pw_context_follows_dependencies(chooser->known->context, pins);
    PW_FOREACH(const PwPin, pin, pins)
        if (pin->only)
            g_hash_table_insert(facts->only, pin->requirement->project, (void *)pin->only);
}

void pw_facts_clear(PwFacts *facts)
{
    pw_pubgrub_free(facts->pubgrub);
    g_hash_table_unref(facts->only);
    g_hash_table_unref(facts->projects);
    g_hash_table_unref(facts->requirements);
    g_ptr_array_unref(facts->all);
}

PwVariable *pw_facts_extra(PwFacts *facts, PwProjectVariable *project, const char *extra)
{
    if (!project->extras)
        project->extras = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(project->extras, extra))
        g_hash_table_insert(project->extras, (char *)extra,
                            pw_pubgrub_add_variable(facts->pubgrub));
    return g_hash_table_lookup(project->extras, extra);
}

/* States that `term` cannot hold while the requirement of `cause`, which may be NULL, applies. */
static void forbid_under(PwFacts *facts, const PwFact *cause, PwTerm term, PwFact *fact)
{
    PwTerm terms[3] = {term};
    unsigned count = 1;
    if (cause && cause->parent)
        terms[count++] = (PwTerm){cause->parent->variable, pw_value_set_copy(cause->parent_values)};
    if (cause && cause->parent && *cause->dependency->extra)
        terms[count++] = (PwTerm){pw_facts_extra(facts, cause->parent, cause->dependency->extra),
                                  pw_value_set_range(1, PW_NO_END)};
    pw_pubgrub_forbid(facts->pubgrub, terms, count, fact);
}

static void state_versions(PwFacts *facts, PwFact *fact)
{
    const PwSpecifier *specifier = fact->dependency->requirement->specifier;
    pw_value_set_replace(&fact->values,
                         fact->is_unmirrorable
                             ? pw_value_set_range(0, 0)
                             : pw_domain_matching(&fact->project->stated, specifier));
    g_autoptr(PwValueSet) possible =
        pw_value_set_range(fact->dependency->is_constraint ? PW_ABSENT + 1 : PW_ABSENT, PW_NO_END);
    PwTerm misfits = {fact->project->variable, pw_value_set_difference(possible, fact->values)};
    forbid_under(facts, fact, misfits, fact);
}

static PwFact *keep(PwFacts *facts, const PwFact *fields)
{
    PwFact *fact = g_memdup2(fields, sizeof *fields);
    g_ptr_array_add(facts->all, fact);
    return fact;
}

/* Takes the dependency of `fields`. */
static PwFact *add_requirement(PwFacts *facts, const PwFact *fields)
{
    PwFact *fact = keep(facts, fields);
    g_ptr_array_add(fact->project->facts, fact);
    state_versions(facts, fact);
    for (char **extra = fact->dependency->requirement->extras;
         *extra && !fact->dependency->is_constraint; extra++) {
        PwTerm unasked = {pw_facts_extra(facts, fact->project, *extra), pw_value_set_range(0, 1)};
        forbid_under(facts, fact, unasked, fact);
    }
    return fact;
}

static PwProjectVariable *find_project(PwFacts *facts, char *name)
{
    PwProjectVariable *project = g_hash_table_lookup(facts->projects, name);
    if (project)
        return project;
    project = g_new(PwProjectVariable, 1);
    *project = (PwProjectVariable){.variable = pw_pubgrub_add_variable(facts->pubgrub),
                                   .facts = g_ptr_array_new()};
    pw_domain_init(&project->domain, facts->chooser, name, g_hash_table_lookup(facts->only, name));
    project->stated = project->domain;
    g_hash_table_insert(facts->projects, name, project);
    g_autoptr(GPtrArray) constraints =
        pw_chooser_constraints(facts->chooser, facts->constraints, name);
    PW_FOREACH(PwDependency, constraint, constraints)
        add_requirement(facts,
                        &(PwFact){.dependency = pw_dependency_ref(constraint), .project = project});
    return project;
}

PwFact *pw_facts_of_pin(PwFacts *facts, PwDependency *root)
{
    return add_requirement(facts,
                           &(PwFact){.dependency = pw_dependency_ref(root),
                                     .project = find_project(facts, root->requirement->project)});
}

/* What is true of a file is true of its release, but for wheels that need other things. */
static PwValueSet *values_like(const PwDomain *domain, const PwCandidate *candidate,
                               const GPtrArray *release)
{
    PwValueSet *values = pw_domain_release(domain, pw_domain_value(domain, candidate));
    PW_FOREACH(const PwCandidate, sibling, release) {
        PwFile *file = sibling->file;
        if (sibling == candidate || !pw_filename_is_wheel(file->name) || !file->metadata ||
            pw_metadata_same_requirements(file->metadata, candidate->file->metadata))
            continue;
        unsigned value = pw_domain_value(domain, sibling);
        g_autoptr(PwValueSet) other = pw_value_set_range(value, value + 1);
        pw_value_set_replace(&values, pw_value_set_difference(values, other));
    }
    return values;
}

static GPtrArray *add_requirements(PwFacts *facts, PwFact fact, PwDependency dependency)
{
    GPtrArray *added = g_ptr_array_new();
    PW_FOREACH(const PwRequirement, requirement, dependency.parent->file->metadata->requires) {
        PwMarkerResult result =
            pw_target_eval_requirement(facts->chooser->eval, requirement, dependency.extra);
        if (result == PW_MARKER_FALSE)
            continue;
        dependency.requirement = requirement;
        fact.dependency = pw_dependency_new(&dependency);
        fact.project = find_project(facts, requirement->project);
        fact.is_unmirrorable = result == PW_MARKER_UNDEFINED || requirement->url;
        g_ptr_array_add(added, add_requirement(facts, &fact));
    }
    return added;
}

const GPtrArray *pw_facts_of_file(PwFacts *facts, PwProjectVariable *project,
                                  const PwCandidate *candidate, const GPtrArray *release,
                                  PwDependency *via, const char *extra)
{
    FileFacts *file = g_hash_table_lookup(facts->requirements, candidate);
    if (!file) {
        file = g_new0(FileFacts, 1);
        g_hash_table_insert(facts->requirements, (void *)candidate, file);
        project->tried++;
        facts->retried_projects += project->tried == 2;
        facts->retried_files += project->tried > 2 ? 1 : 2 * (project->tried - 1);
    }
    if (!candidate->file->metadata->requires->len)
        return NULL;
    if (!file->values)
        file->values = values_like(&project->domain, candidate, facts->by_release ? NULL : release);
    if (*extra && !file->by_extra)
        file->by_extra =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    GPtrArray *found = *extra ? g_hash_table_lookup(file->by_extra, extra) : file->plain;
    if (found)
        return found;
    found = add_requirements(
        facts, (PwFact){.parent = project, .parent_values = file->values},
        (PwDependency){.pin = via->pin, .parent = candidate, .extra = extra, .via = via});
    if (*extra)
        g_hash_table_insert(file->by_extra, (char *)extra, found);
    else
        file->plain = found;
    return found;
}

void pw_facts_add_unmet(PwFacts *facts, PwProjectVariable *project, const PwValueSet *values,
                        const GPtrArray *dependencies, bool was_possible, const PwFact *blamed)
{
    PwFact *fact = keep(facts, &(PwFact){.project = project,
                                         .values = pw_value_set_copy(values),
                                         .unmet = pw_dependency_array_new(),
                                         .was_possible = was_possible});
    PW_FOREACH(PwDependency, dependency, dependencies)
        g_ptr_array_add(fact->unmet, pw_dependency_ref(dependency));
    forbid_under(facts, blamed, (PwTerm){project->variable, pw_value_set_copy(values)}, fact);
}

bool pw_facts_refine(PwFacts *facts, PwProjectVariable *project)
{
    if (project->stated.own == project->domain.own &&
        project->stated.renamed == project->domain.renamed)
        return false;
    project->stated = project->domain;
    PW_FOREACH(PwFact, fact, project->facts)
        state_versions(facts, fact);
    return true;
}
