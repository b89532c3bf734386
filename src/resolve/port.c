#include "resolve/port.h"

#include "model/naming.h"
#include "resolve/toolkit.h"

typedef struct {
    PwCandidates *known;
    PwAccelerator cuda;
    PwFile *toolkit;
} Port;

static bool has_version(const Port *port, const char *project, const PwRequirement *requirement)
{
    const PwProjectCandidates *available = NULL;
    if (pw_candidates_of(port->known, project, &available) != PW_READY)
        return false;
    PW_FOREACH(const PwCandidate, candidate, available->candidates)
        if (pw_specifier_contains(requirement->specifier, candidate->version) &&
            !pw_naming_is_placeholder(candidate->file->name))
            return true;
    return false;
}

/* A project outside the toolkit only changes its suffix, or loses it where upstream shows that. */
static char *port_name(const Port *port, const PwRequirement *requirement)
{
    const char *project = requirement->project;
    if (!pw_naming_cuda_major(project))
        return pw_accelerator_port_name(project, port->cuda);
    g_autofree char *suffixed = pw_naming_with_suffix(project, port->cuda.major);
    g_autofree char *bare = pw_naming_library(project);
    bool may_be_bare = port->cuda.major >= PW_FIRST_CUDA_WITHOUT_SUFFIX &&
                       pw_naming_is_nvidia(project) && pw_specifier_exact(requirement->specifier);
    bool is_bare = may_be_bare && !has_version(port, suffixed, requirement) &&
                   has_version(port, bare, requirement);
    return is_bare ? g_steal_pointer(&bare) : g_steal_pointer(&suffixed);
}

/* cuda-python and cuda-bindings: the pin stays if it allows the CUDA's own first release. */
static char *port_bindings(const Port *port, const PwSpecifier *specifier)
{
    g_autofree char *text = g_strdup_printf("%u.%u", port->cuda.major, port->cuda.minor);
    g_autoptr(PwVersion) first = pw_version_parse(text, NULL);
    return pw_specifier_contains(specifier, first) ? g_strdup(pw_specifier_text(specifier))
                                                   : g_strdup_printf("==%s.*", text);
}

static char *port_extras(const Port *port, char *const *extras)
{
    GString *text = g_string_new(NULL);
    for (; *extras; extras++) {
        g_autofree char *extra = pw_accelerator_port_name(*extras, port->cuda);
        g_string_append_printf(text, "%s%s", text->len ? "," : "", extra);
    }
    return g_string_free(text, false);
}

static char *named_specifier(const Port *port, const PwRequirement *named)
{
    const PwProjectCandidates *available = NULL;
    const PwVersion *version = pw_candidates_of(port->known, named->project, &available) == PW_READY
                                   ? pw_toolkit_named_version(available, named)
                                   : NULL;
    return version ? g_strconcat("==", pw_version_text(version), NULL)
                   : g_strdup(pw_specifier_text(named->specifier));
}

static const PwRequirement *find_named(const Port *port, const char *project)
{
    g_autofree char *suffixed = pw_naming_with_suffix(project, port->cuda.major);
    g_autofree char *bare = pw_naming_library(project);
    const PwRequirement *named = pw_toolkit_names(port->toolkit, bare);
    return named ? named : pw_toolkit_names(port->toolkit, suffixed);
}

static char *port_specifier(const Port *port, const PwRequirement *requirement,
                            const PwRequirement *named)
{
    if (!*pw_specifier_text(requirement->specifier))
        return g_strdup("");
    if (named)
        return named_specifier(port, named);
    if (!pw_accelerator_is_in_version(requirement->project))
        return pw_accelerator_port_labels(pw_specifier_text(requirement->specifier), port->cuda);
    if (!g_str_equal(requirement->project, PW_TOOLKIT_PROJECT))
        return port_bindings(port, requirement->specifier);
    return port->toolkit ? g_strconcat("==", pw_version_text(port->toolkit->name->version), NULL)
                         : g_strdup_printf("==%u.%u.*", port->cuda.major, port->cuda.minor);
}

static PwPin *port_pin(const Port *port, const PwPin *pin)
{
    const PwRequirement *old = pin->requirement;
    const PwRequirement *named = find_named(port, old->project);
    g_autofree char *name = named ? g_strdup(named->project) : port_name(port, old);
    g_autofree char *extras = port_extras(port, old->extras);
    g_autofree char *specifier = port_specifier(port, old, named);
    g_autoptr(PwRequirement) requirement = pw_requirement_new(name, extras, specifier, old->marker);
    PwPin *ported = pw_pin_new(requirement ? requirement : old, pin->place);
    ported->marker = g_strdup(pin->marker);
    ported->comment = g_strdup(pin->comment);
    /* Hashes belong to the old files. */
    if (g_str_equal(ported->requirement->text, old->text))
        ported->hashes = g_strdupv(pin->hashes);
    return ported;
}

static PwPinList *port_list(const Port *port, const PwPinList *list, PwProblems *problems)
{
    PwPinList *ported = pw_pin_list_new(list->name);
    ported->prereleases = list->prereleases;
    if (list->lock_tool)
        pw_problems_add(problems, PW_PROBLEM_NOT_PORTED, NULL, NULL,
                        "%s is a lock, and is left to %s\nchange the project, and lock it again",
                        list->name, list->lock_tool);
    PW_FOREACH(const PwPin, constraint, list->constraints)
        g_ptr_array_add(ported->constraints,
                        pw_pin_new(constraint->requirement, constraint->place));
    PW_FOREACH(const PwPinLine, line, list->lines) {
        if (line->pin && line->pin->files) {
            pw_problems_add(problems, PW_PROBLEM_NOT_PORTED, NULL, line->pin->requirement->project,
                            "%s: %s comes from a URL, and is left out; give the new CUDA's URL",
                            line->pin->place, line->pin->requirement->text);
            continue;
        }
        PwPin *pin = line->pin ? port_pin(port, line->pin) : NULL;
        if (pin)
            g_ptr_array_add(ported->pins, pin);
        if (pin && line->pin->hashes && !pin->hashes)
            pw_problems_add(problems, PW_PROBLEM_DROPPED_HASHES, NULL, pin->requirement->project,
                            "%s: the hashes of %s do not fit %s, and are left out", pin->place,
                            line->pin->requirement->text, pin->requirement->text);
        pw_pin_list_add_line(ported, pin, line->text);
    }
    return ported;
}

GPtrArray *pw_port_lists(const PwResolveContext *context, const GPtrArray *lists,
                         PwProblems *problems)
{
    g_autoptr(PwCandidates) known = pw_candidates_new(context);
    Port port = {known, pw_index_accelerator(context->config), NULL};
    unsigned misses = pw_context_misses(context);
    PwReadiness readiness = pw_toolkit_find(known, NULL, &port.toolkit);
    if (readiness == PW_PENDING)
        return NULL;
    g_autoptr(PwProblems) found = pw_problems_new();
    if (readiness == PW_FAILED)
        pw_problems_add(found, known->failure_code, NULL, PW_TOOLKIT_PROJECT, "%s", known->failure);
    else if (!port.toolkit)
        pw_problems_add(found, PW_PROBLEM_TOOLKIT_MISMATCH, NULL, PW_TOOLKIT_PROJECT,
                        "upstream has no %s %u.%u, so every pin keeps its version",
                        PW_TOOLKIT_PROJECT, port.cuda.major, port.cuda.minor);

    g_autoptr(GPtrArray) ported = pw_pin_lists_new();
    PW_FOREACH(const PwPinList, list, lists)
        g_ptr_array_add(ported, port_list(&port, list, found));
    if (pw_context_misses(context) != misses)
        return NULL;
    pw_problems_add_all(problems, found, NULL);
    return g_steal_pointer(&ported);
}
