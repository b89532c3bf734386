#include "model/policy.h"

#include "pep/name.h"

typedef enum {
    UNSAID,
    DENIED,
    ALLOWED,
} Ruling;

void pw_policy_clear(PwPolicy *policy)
{
    g_strfreev(policy->deny);
    g_strfreev(policy->allow);
    g_strfreev(policy->run_deny);
}

char *pw_policy_parse_word(const char *text, bool is_allowed, GError **error)
{
    g_autofree char *name =
        g_strdelimit(g_ascii_strdown(text, (gssize)strcspn(text, ":")), "_", '-');
    const char *colon = strchr(text, ':');
    PwProblemCode code;
    if (!pw_problem_code_parse(name, &code, error))
        return NULL;
    if (is_allowed && !pw_problem_code_can_be_allowed(code)) {
        pw_fail(error, PW_ERROR_USAGE, "%s is a fault, and cannot be allowed", name);
        return NULL;
    }
    if (colon && !pw_name_is_valid(colon + 1)) {
        pw_fail(error, PW_ERROR_USAGE,
                "'%s' needs a project's name right after the colon, as in %s:numpy", text, name);
        return NULL;
    }
    g_autofree char *subject = colon ? pw_name_normalize(colon + 1) : NULL;
    return g_strjoin(":", name, subject, NULL);
}

static bool has_word(char *const *words, const char *word)
{
    return words && word && g_strv_contains((const char *const *)words, word);
}

const char *pw_policy_contradiction(const PwPolicy *policy)
{
    for (char **word = policy->deny; word && *word; word++)
        if (has_word(policy->allow, *word))
            return *word;
    return NULL;
}

void pw_policy_settle(PwPolicy *policy, bool deny_wins)
{
    char **kept = deny_wins ? policy->allow : policy->deny;
    for (char **word = kept; *word; word++) {
        if (has_word(deny_wins ? policy->deny : policy->allow, *word))
            g_free(*word);
        else
            *kept++ = *word;
    }
    *kept = NULL;
}

static Ruling ruling_on(const PwPolicy *policy, const char *word)
{
    return has_word(policy->deny, word) ? DENIED : has_word(policy->allow, word) ? ALLOWED : UNSAID;
}

/* --deny overrides the config, except that a bare CODE yields to the config's CODE:PROJECT. */
static Ruling find_ruling(const PwPolicy *policy, const char *code, const GPtrArray *specifics)
{
    char *const *run_deny = (policy->mirror ? policy->mirror : policy)->run_deny;
    PW_FOREACH(const char, specific, specifics)
        if (has_word(run_deny, specific))
            return DENIED;
    Ruling ruling = UNSAID;
    for (; policy && ruling == UNSAID; policy = policy->mirror) {
        PW_FOREACH(const char, specific, specifics)
            if (ruling_on(policy, specific) != UNSAID)
                return ruling_on(policy, specific);
        ruling = ruling_on(policy, code);
    }
    return has_word(run_deny, code) ? DENIED : ruling;
}

static void add_specific(GPtrArray *specifics, const char *code, const char *subject)
{
    g_autofree char *normal = pw_name_normalize(subject);
    g_ptr_array_add(specifics, g_strconcat(code, ":", normal, NULL));
}

PwSeverity pw_policy_severity(const PwPolicy *policy, PwProblemCode code, const char *subject,
                              PwSeverity usual)
{
    return pw_policy_judge(policy, &(PwProblem){code, usual, .subject = (char *)subject});
}

PwSeverity pw_policy_judge(const PwPolicy *policy, const PwProblem *problem)
{
    PwProblemCode code = problem->code;
    PwSeverity usual = problem->severity;
    const char *name = pw_problem_code_name(code);
    g_autoptr(GPtrArray) specifics = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) others = g_strsplit(problem->other_subjects ?: "", " ", -1);
    for (char **other = others; *other; other++)
        add_specific(specifics, name, *other);
    if (problem->subject)
        add_specific(specifics, name, problem->subject);
    Ruling ruling = find_ruling(policy, name, specifics);
    if (ruling == ALLOWED)
        return PW_SEVERITY_ALLOWED;
    if (code == PW_PROBLEM_GAP && (policy->mirror ?: policy)->allows_gaps)
        return PW_SEVERITY_WARNING;
    return ruling == DENIED ? PW_SEVERITY_ERROR : usual;
}

void pw_policy_apply(const PwPolicy *policy, PwProblems *problems)
{
    PW_FOREACH(PwProblem, problem, problems)
        problem->severity = pw_policy_judge(policy, problem);
}

static bool has_code(char *const *words, const char *code)
{
    for (; words && *words; words++)
        if (g_str_has_prefix(*words, code) && strchr(":", (*words)[strlen(code)]))
            return true;
    return false;
}

bool pw_policy_may_deny(const PwPolicy *policy, PwProblemCode code)
{
    const char *name = pw_problem_code_name(code);
    return policy && (has_code(policy->deny, name) || has_code(policy->run_deny, name) ||
                      pw_policy_may_deny(policy->mirror, code));
}
