#include "gate/wheel_set.h"

void pw_set_wheel_free(PwSetWheel *wheel)
{
    g_clear_pointer(&wheel->facts, pw_wheel_facts_unref);
    g_free(wheel);
}

const char *pw_wheel_set_linux_machine(const PwWheelSet *set)
{
    PwEnvironment environment = pw_platform_environment(set->platform, set->python, 0);
    return g_str_equal(environment.sys_platform, "linux") ? environment.platform_machine : NULL;
}

void pw_finding_free(PwFinding *finding)
{
    g_free(finding->headline);
    g_string_free(finding->details, true);
    g_free(finding);
}

PwFinding *pw_findings_add(PwFindings *findings, PwProblemCode code, const PwSetWheel *wheel,
                           const PwSetWheel *other, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *release = pw_filename_release_text(wheel->entry->name);
    PwFinding *finding = g_new(PwFinding, 1);
    *finding = (PwFinding){
        code, wheel, other,
        g_strconcat(wheel->place ?: "", wheel->place ? ": " : "", release, " ", text, NULL),
        g_string_new(NULL)};
    pw_findings_append(findings, finding);
    return finding;
}

void pw_finding_add_line(PwFinding *finding, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    /* Paths and symbols come from the wheel, and must not start lines of their own. */
    g_string_append_printf(finding->details, "\n%s", g_strdelimit(line, "\n", ' '));
}

void pw_finding_add_origin(PwFinding *finding, const PwSetWheel *wheel)
{
    g_autofree char *release = pw_filename_release_text(wheel->entry->name);
    g_autofree char *named = pw_filename_release_text(wheel->named->entry->name);
    if (wheel->named == wheel && wheel->place)
        pw_finding_add_line(finding, "%s pins %s", wheel->place, release);
    else if (wheel->place)
        pw_finding_add_line(finding, "%s comes with %s, which %s pins", release, named,
                            wheel->place);
    else if (wheel->named != wheel)
        pw_finding_add_line(finding, "%s comes with %s", release, named);
}
