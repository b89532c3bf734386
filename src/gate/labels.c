/* Wheels whose label, such as +cu12torch2.8, is in their filename but not in their metadata. */
#include "gate/check.h"

void pw_check_labels(const PwCheck *check)
{
    if (!check->judges_all && pw_index_is_unchanged(check->next, check->proposal->current)) {
        PW_FOREACH(const PwProblem, problem, check->evidence->open)
            if (problem->code == PW_PROBLEM_LABEL_MISMATCH)
                pw_check_keep_open(check, problem);
        return;
    }
    g_autoptr(PwEntryArray) entries = pw_index_entries(check->next);
    PW_FOREACH(PwEntry, entry, entries) {
        const PwVersion *inner = entry->file->metadata->version;
        if (pw_version_compare(inner, entry->name->version) == 0)
            continue;
        PwProblem *problem = pw_problems_add(
            check->problems, PW_PROBLEM_LABEL_MISMATCH, check->next->name, entry->name->project,
            "%s has its label only in its filename; its metadata says %s\n"
            "pip refuses it from an index, and so may other installers\n"
            "install it with uv, or by its URL on the mirror, as `list --format pylock` gives it",
            entry->name->text, pw_version_text(inner));
        pw_problem_blame_file(problem, entry->name);
    }
}
