/* What an upstream says about one project. */
#pragma once

#include "model/file.h"

typedef struct {
    char *name;
    char *upstream;      /* for messages: its URL without credentials, after its section's name */
    GPtrArray *files;    /* PwFile, sorted, one for each filename */
    GPtrArray *warnings; /* text: links that were refused, a quarantine */
    /* PW_ERROR_NOT_FOUND if the upstream has no such project. Any other code means that we do not
     * know; the message names the upstream, and is the same for every project if it is down. */
    GError *error;
} PwProject;

PwProject *pw_project_new(const char *name, const char *upstream);
void pw_project_free(PwProject *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwProject, pw_project_free)

/* An upstream's last answer for a page, kept for conditional requests and for --offline. */
typedef struct {
    char *final_url; /* after redirects, without credentials */
    char *etag, *last_modified, *content_type;
    GBytes *body; /* NULL if the answer was 404 */
} PwPageCopy;

void pw_page_copy_free(PwPageCopy *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPageCopy, pw_page_copy_free)
