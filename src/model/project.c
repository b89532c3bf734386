#include "model/project.h"

guint pw_project_key_hash(const void *key)
{
    const PwProjectKey *fields = key;
    return g_direct_hash(fields->source) ^ g_str_hash(fields->name);
}

gboolean pw_project_key_equal(const void *a, const void *b)
{
    const PwProjectKey *left = a, *right = b;
    return left->source == right->source && g_str_equal(left->name, right->name);
}

PwProject *pw_project_new(const PwProjectKey *key, const char *upstream)
{
    PwProject *project = g_new0(PwProject, 1);
    project->source = key->source;
    project->name = g_strdup(key->name);
    project->upstream = g_strdup(upstream);
    project->links = pw_link_array_new();
    project->variants = pw_link_array_new();
    project->warnings = pw_problems_new();
    return project;
}

PwProject *pw_project_new_for_import(const PwProjectKey *key, const char *upstream)
{
    PwProject *project = pw_project_new(key, upstream);
    project->subpages = g_ptr_array_new_with_free_func(g_free);
    project->skipped = g_ptr_array_new_with_free_func(g_free);
    return project;
}

void pw_project_free(PwProject *project)
{
    g_clear_pointer(&project->subpages, g_ptr_array_unref);
    g_clear_pointer(&project->skipped, g_ptr_array_unref);
    g_free(project->name);
    g_free(project->upstream);
    g_free(project->status_reason);
    pw_link_array_unref(project->links);
    pw_link_array_unref(project->variants);
    pw_problems_unref(project->warnings);
    g_clear_error(&project->error);
    g_free(project);
}

void pw_project_fail(PwProject *project, const GError *cause)
{
    const char *reason = cause->message;
    if (pw_error_is(cause, PW_ERROR_STOPPED))
        project->error = g_error_copy(cause);
    else if (!pw_error_is(cause, PW_ERROR_NOT_FOUND))
        project->error =
            g_error_new(cause->domain, cause->code, "upstream %s: %s", project->upstream, reason);
    else
        pw_fail(&project->error, PW_ERROR_NOT_FOUND, "%s is not on the upstream %s%s%s%s",
                project->name ?: "the page of links", project->upstream, *reason ? " (" : "",
                reason, *reason ? ")" : "");
}

bool pw_project_add_link(PwProject *project, PwLink *link)
{
    PwLinkArray *links = project->links;
    const PwLink *last = links->len ? links->pdata[links->len - 1] : NULL;
    if (!last || !g_str_equal(last->name->text, link->name->text)) {
        pw_link_array_append(links, pw_link_ref(link));
    } else if (!pw_accelerator_equal(pw_accelerator_of_file(last->name, last->url),
                                     pw_accelerator_of_file(link->name, link->url))) {
        pw_link_array_append(project->variants, pw_link_ref(link));
    } else if (link->sha256 && !last->sha256) {
        g_ptr_array_remove_index(&links->untyped, links->len - 1);
        pw_link_array_append(links, pw_link_ref(link));
    } else {
        return !link->sha256 || g_str_equal(last->sha256, link->sha256);
    }
    return true;
}

static void copy_links_of(const char *project, const PwLinkArray *from, PwLinkArray *to)
{
    unsigned start = 0;
    for (unsigned end = from->len; start < end;) {
        unsigned middle = start + (end - start) / 2;
        if (strcmp(from->pdata[middle]->name->project, project) < 0)
            start = middle + 1;
        else
            end = middle;
    }
    for (; start < from->len && g_str_equal(from->pdata[start]->name->project, project); start++)
        pw_link_array_append(to, pw_link_ref(from->pdata[start]));
}

bool pw_project_take_from(PwProject *project, const PwProject *page)
{
    unsigned before = project->links->len;
    copy_links_of(project->name, page->links, project->links);
    copy_links_of(project->name, page->variants, project->variants);
    PW_FOREACH(const PwProblem, warning, page->warnings)
        if (!warning->subject || g_str_equal(warning->subject, project->name))
            pw_problems_add_copy(project->warnings, warning, NULL);
    return project->links->len > before;
}

void pw_page_copy_free(PwPageCopy *copy)
{
    g_free(copy->final_url);
    g_free(copy->etag);
    g_free(copy->last_modified);
    g_free(copy->content_type);
    g_bytes_unref(copy->body);
    g_free(copy);
}
