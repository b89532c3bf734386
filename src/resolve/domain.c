#include "resolve/domain.h"

#include "model/naming.h"

#define FIRST_OWN 1U
#define FIRST_ALIAS (1U << 30)

void pw_domain_init(PwDomain *domain, PwChooser *chooser, const char *project, PwFile *only)
{
    *domain = (PwDomain){.project = project, .other_name = pw_chooser_other_name(chooser, project)};
    if (only && pw_index_find(chooser->known->context->published, only->name))
        domain->own = pw_candidates_published(chooser->known, project);
    pw_domain_update(domain, chooser);
}

void pw_domain_clear(PwDomain *domain)
{
    g_free(domain->other_name);
}

void pw_domain_update(PwDomain *domain, const PwChooser *chooser)
{
    if (!domain->own)
        domain->own = g_hash_table_lookup(chooser->known->by_project, domain->project);
    if (!domain->renamed && domain->other_name)
        domain->renamed = g_hash_table_lookup(chooser->known->by_project, domain->other_name);
}

static const PwCandidate *file_at(const PwProjectCandidates *files, unsigned position)
{
    return g_ptr_array_index(files->candidates, position);
}

/* How many files from `start` on the specifier is known to treat alike: at least one. */
static unsigned uniform_run(const PwProjectCandidates *files, unsigned start,
                            const PwSpecifier *specifier)
{
    const PwVersion *low = file_at(files, start)->version;
    unsigned length = 1;
    for (unsigned most = files->candidates->len - start; length < most;) {
        unsigned middle = length + (most - length + 1) / 2;
        if (pw_specifier_is_uniform(specifier, low, file_at(files, start + middle - 1)->version))
            length = middle;
        else
            most = middle - 1;
    }
    return length;
}

static void add_matching(GArray *bounds, const PwProjectCandidates *files, unsigned first,
                         const PwSpecifier *specifier)
{
    if (!files)
        pw_value_bounds_append(bounds, first, first + FIRST_ALIAS - FIRST_OWN);
    for (unsigned start = 0, end = 0; files && start < files->candidates->len; start = end) {
        end = start + uniform_run(files, start, specifier);
        if (pw_specifier_contains(specifier, file_at(files, start)->version))
            pw_value_bounds_append(bounds, first + start, first + end);
    }
}

PwValueSet *pw_domain_matching(const PwDomain *domain, const PwSpecifier *specifier)
{
    g_autoptr(GArray) bounds = g_array_sized_new(false, false, sizeof(unsigned), 4);
    add_matching(bounds, domain->own, FIRST_OWN, specifier);
    if (domain->other_name)
        add_matching(bounds, domain->renamed, FIRST_ALIAS, specifier);
    return pw_value_set_from_bounds(bounds);
}

unsigned pw_domain_value(const PwDomain *domain, const PwCandidate *candidate)
{
    if (candidate->real)
        return FIRST_ALIAS + pw_candidates_position(candidate->real, candidate->version);
    if (candidate->position < domain->own->candidates->len &&
        file_at(domain->own, candidate->position) == candidate)
        return FIRST_OWN + candidate->position;
    /* The domain has the published files alone, or the candidate comes from those. */
    unsigned position = pw_candidates_position(domain->own, candidate->version);
    while (
        !g_str_equal(file_at(domain->own, position)->file->name->text, candidate->file->name->text))
        position++;
    return FIRST_OWN + position;
}

const PwCandidate *pw_domain_file(const PwDomain *domain, unsigned value)
{
    return value < FIRST_ALIAS ? file_at(domain->own, value - FIRST_OWN)
                               : file_at(domain->renamed, value - FIRST_ALIAS);
}

PwValueSet *pw_domain_release(const PwDomain *domain, unsigned value)
{
    const PwProjectCandidates *files = value < FIRST_ALIAS ? domain->own : domain->renamed;
    unsigned first = value < FIRST_ALIAS ? FIRST_OWN : FIRST_ALIAS;
    const PwVersion *version = pw_domain_file(domain, value)->version;
    unsigned start = value - first;
    unsigned end = start + 1;
    while (start > 0 && pw_version_compare(file_at(files, start - 1)->version, version) == 0)
        start--;
    while (end < files->candidates->len &&
           pw_version_compare(file_at(files, end)->version, version) == 0)
        end++;
    return pw_value_set_range(first + start, first + end);
}

bool pw_domain_has_conditional(const PwDomain *domain, const PwValueSet *values)
{
    if (values->count && values->bounds[values->count - 1] > FIRST_ALIAS)
        return true;
    for (unsigned i = 0; domain->own && i < values->count; i += 2)
        for (unsigned value = values->bounds[i]; value < values->bounds[i + 1]; value++) {
            const PwCandidate *candidate = pw_domain_file(domain, value);
            if (candidate->yanked || candidate->is_unsuitable ||
                pw_version_is_prerelease(candidate->version) ||
                pw_naming_is_placeholder(candidate->file->name))
                return true;
        }
    return false;
}
