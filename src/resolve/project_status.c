#include "resolve/project_status.h"

static void follow_entry(PwIndex *next, PwEntry *entry, const PwLinkArray *links)
{
    const PwLink *link = pw_link_array_find(links, entry->name) ?: links->pdata[0];
    /* A folder of wheels cannot say that a project is active again. */
    if (g_strcmp0(link->project_status, entry->project_status) == 0 || link->is_loose)
        return;
    PwEntryFields fields = *entry;
    fields.project_status = link->project_status;
    g_autoptr(PwEntry) updated = pw_entry_new(&fields);
    pw_index_put(next, updated);
}

static bool has_any_status(const PwLinkArray *links)
{
    PW_FOREACH(const PwLink, link, links)
        if (link->project_status)
            return true;
    return false;
}

/* Gives the error of a page that could not be read, or NULL. */
static const GError *follow_project(const PwResolveContext *context, PwIndex *next,
                                    const PwEntryArray *entries)
{
    const PwProject *project = NULL;
    bool has_status = false;
    PW_FOREACH(PwEntry, entry, entries) {
        if (entry->origin != PW_ORIGIN_UPSTREAM)
            continue;
        if (!project) {
            project = pw_context_project(context, entry->name->project);
            has_status = project && has_any_status(project->links);
        }
        if (project && project->links->len && (has_status || entry->project_status))
            follow_entry(next, entry, project->links);
    }
    return project && !pw_error_is(project->error, PW_ERROR_NOT_FOUND) ? project->error : NULL;
}

void pw_project_status_follow(const PwResolveContext *context, PwIndex *next, PwProblems *problems)
{
    const GError *failure = NULL;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, next->projects);
    /* Entries are only replaced, so the table stays as it is. */
    for (const PwEntryArray *entries; g_hash_table_iter_next(&iter, NULL, (void **)&entries);)
        failure = follow_project(context, next, entries) ?: failure;
    if (failure && problems)
        pw_problems_add(problems, PW_PROBLEM_QUARANTINE_UNCHECKED, next->name, NULL,
                        "%s\nso it is not known whether a project of %s has been quarantined",
                        failure->message, next->name);
}
