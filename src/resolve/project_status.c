#include "resolve/project_status.h"

void pw_project_status_follow(const PwResolveContext *context, PwIndex *next, PwProblems *problems)
{
    const GError *failure = NULL;
    g_autoptr(PwEntryArray) entries = pw_index_entries(next);
    PW_FOREACH(PwEntry, entry, entries) {
        const PwProject *project = entry->origin == PW_ORIGIN_UPSTREAM
                                       ? pw_context_project(context, entry->name->project)
                                       : NULL;
        if (project && project->error && !pw_error_is(project->error, PW_ERROR_NOT_FOUND))
            failure = failure ?: project->error;
        if (!project || !project->links->len)
            continue;
        const PwLink *link =
            pw_link_array_find(project->links, entry->name) ?: project->links->pdata[0];
        /* A folder of wheels cannot say that a project is active again. */
        if (g_strcmp0(link->project_status, entry->project_status) == 0 || link->is_loose)
            continue;
        PwEntryFields fields = *entry;
        fields.project_status = link->project_status;
        g_autoptr(PwEntry) updated = pw_entry_new(&fields);
        pw_index_put(next, updated);
    }
    if (failure && problems)
        pw_problems_add(problems, PW_PROBLEM_QUARANTINE_UNCHECKED, next->name, NULL,
                        "%s\nso it is not known whether a project of %s has been quarantined",
                        failure->message, next->name);
}
