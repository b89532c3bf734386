#include "model/project.h"

PwProject *pw_project_new(const char *name, const char *upstream)
{
    PwProject *project = g_new0(PwProject, 1);
    project->name = g_strdup(name);
    project->upstream = g_strdup(upstream);
    project->files = pw_file_array_new();
    project->warnings = g_ptr_array_new_with_free_func(g_free);
    return project;
}

void pw_project_free(PwProject *project)
{
    g_free(project->name);
    g_free(project->upstream);
    g_ptr_array_unref(project->files);
    g_ptr_array_unref(project->warnings);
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
