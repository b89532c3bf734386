#include "resolve/follow.h"

#include "base/text.h"
#include "resolve/candidates.h"

void pw_follow_want_pages(const PwResolveContext *context)
{
    g_autoptr(GPtrArray) projects = pw_text_sorted_keys(context->published->projects);
    PW_FOREACH(const char, project, projects)
        PW_FOREACH(PwEntry, entry, pw_index_project(context->published, project))
            if (entry->origin == PW_ORIGIN_UPSTREAM) {
                pw_context_project(context, project);
                break;
            }
}

void pw_follow_want_hashes(const PwResolveContext *context)
{
    g_autoptr(PwEntryArray) entries = pw_index_entries(context->published);
    PW_FOREACH(PwEntry, entry, entries) {
        const PwProject *project = entry->origin == PW_ORIGIN_UPSTREAM && entry->file->validator
                                       ? pw_context_project(context, entry->name->project)
                                       : NULL;
        PwLink *link = project ? pw_link_array_find(project->links, entry->name) : NULL;
        if (link && !link->error && pw_link_matches_published(link, entry->file) == PW_PENDING)
            pw_catalogue_want_hash(context->catalogue, link);
    }
}

static bool is_reported(const PwProblems *problems, PwProblemCode code, const char *index,
                        const char *project)
{
    PW_FOREACH(const PwProblem, problem, problems)
        if (problem->code == code && g_strcmp0(problem->index, index) == 0 &&
            (!problem->subject || g_str_equal(problem->subject, project)))
            return true;
    return false;
}

static void follow_link(PwIndex *next, PwEntry *entry, const PwLink *link, PwProblems *problems)
{
    const char *project = entry->name->project;
    PwReadiness same = pw_link_matches_published(link, entry->file);
    if (same == PW_FAILED && !is_reported(problems, PW_PROBLEM_CHANGED_FILE, next->name, project)) {
        g_autofree char *change = pw_link_describe_change(link, entry->file);
        pw_problems_add(problems, PW_PROBLEM_CHANGED_FILE, next->name, project, "%s", change);
    }
    if (same == PW_PENDING && link->error && !pw_error_is(link->error, PW_ERROR_UNREACHABLE) &&
        !is_reported(problems, PW_PROBLEM_FETCH_FAILED, next->name, project))
        pw_problems_add(
            problems, PW_PROBLEM_FETCH_FAILED, next->name, project,
            "%s\nits page has changed, so upstream may have replaced the published file",
            link->error->message);
    PwFileFields file = *entry->file;
    bool has_moved = same == PW_READY && (g_strcmp0(file.url, link->url) != 0 ||
                                          g_strcmp0(file.validator, link->validator) != 0);
    file.url = link->url;
    file.validator = link->validator;
    g_autoptr(PwEntry) moved = has_moved ? pw_entry_with_file(entry, &file) : pw_entry_ref(entry);
    const char *yanked = link->is_loose ? entry->yanked_upstream : link->yanked;
    g_autoptr(PwEntry) updated = pw_entry_with_yanks(moved, entry->yanked_here, yanked);
    if (updated != entry)
        pw_index_put(next, updated);
}

static void report_unread_page(const PwProject *project, const char *index, PwProblems *problems)
{
    bool is_down = pw_error_is(project->error, PW_ERROR_UNREACHABLE);
    PwProblemCode as_error = is_down ? PW_PROBLEM_UNREACHABLE : PW_PROBLEM_FETCH_FAILED;
    if (!is_reported(problems, as_error, index, project->name) &&
        !is_reported(problems, PW_PROBLEM_YANKS_NOT_FOLLOWED, index, project->name))
        pw_problems_add(problems, PW_PROBLEM_YANKS_NOT_FOLLOWED, index,
                        is_down ? NULL : project->name,
                        "%s\nits yanks were not followed in this run", project->error->message);
}

void pw_follow_upstream(const PwResolveContext *context, PwIndex *next, PwProblems *problems)
{
    g_autoptr(PwEntryArray) entries = pw_index_entries(next);
    const PwProject *project = NULL;
    PW_FOREACH(PwEntry, entry, entries) {
        if (entry->origin != PW_ORIGIN_UPSTREAM)
            continue;
        if (!project || g_strcmp0(project->name, entry->name->project) != 0)
            project = pw_context_project(context, entry->name->project);
        const PwLink *link = project ? pw_link_array_find(project->links, entry->name) : NULL;
        if (link)
            follow_link(next, entry, link, problems);
        else if (project && project->error && !pw_error_is(project->error, PW_ERROR_NOT_FOUND))
            report_unread_page(project, next->name, problems);
    }
}
