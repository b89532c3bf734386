#include "model/project.h"

PwProject *pw_project_new(const PwProjectKey *key, const char *upstream)
{
    PwProject *project = g_new0(PwProject, 1);
    project->source = key->source;
    project->name = g_strdup(key->name);
    project->upstream = g_strdup(upstream);
    project->links = pw_link_array_new();
    project->warnings = pw_problems_new();
    return project;
}

void pw_project_free(PwProject *project)
{
    g_free(project->name);
    g_free(project->upstream);
    pw_link_array_unref(project->links);
    pw_problems_unref(project->warnings);
    g_clear_error(&project->error);
    g_free(project);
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
