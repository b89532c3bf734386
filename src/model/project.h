/* What an upstream says about one project. */
#pragma once

#include "model/config.h"
#include "model/link.h"
#include "model/problem.h"

/* A project as one upstream has it. Two indexes may get one name from two upstreams. */
typedef struct {
    const PwUpstream *source;
    char *name;
} PwProjectKey;

typedef struct {
    const PwUpstream *source;
    char *name;
    char *upstream;       /* for messages: its URL without credentials, after its section's name */
    PwLinkArray *links;   /* sorted, one for each filename */
    PwProblems *warnings; /* links that were refused, a quarantine */
    /* PW_ERROR_NOT_FOUND if the upstream has no such project. Any other code means that we do not
     * know; the message names the upstream, and is the same for every project if it is down. */
    GError *error;
} PwProject;

PwProject *pw_project_new(const PwProjectKey *key, const char *upstream);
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
