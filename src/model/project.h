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

guint pw_project_key_hash(const void *key);
gboolean pw_project_key_equal(const void *a, const void *b);

typedef struct {
    const PwUpstream *source;
    char *name;         /* NULL for a page that has the links of every project */
    char *upstream;     /* for messages: its URL without credentials, after its section's name */
    PwLinkArray *links; /* sorted, one for each filename */
    PwLinkArray
        *variants;    /* sorted; further links to those filenames, in other accelerators' folders */
    bool has_secrets; /* its page holds credentials or queries */
    bool is_quarantined;
    char *status_reason;  /* or NULL */
    PwProblems *warnings; /* links that were refused, a quarantine */
    /* PW_ERROR_NOT_FOUND if the upstream has no such project. Any other code means that we do not
     * know; the message names the upstream, and is the same for every project if it is down. */
    GError *error;
    bool is_refused; /* the upstream answered, but with a refusal or a page that is no index */

    /* For a reader of a whole index; both are NULL for any other. */
    GPtrArray *subpages; /* the names of the pages just below this one that it links to */
    GPtrArray *skipped;  /* the names of distributions that it lists and that `links` cannot hold */
} PwProject;

PwProject *pw_project_new(const PwProjectKey *key, const char *upstream);
/* One that also takes note of `subpages` and `skipped`. */
PwProject *pw_project_new_for_import(const PwProjectKey *key, const char *upstream);
void pw_project_free(PwProject *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwProject, pw_project_free)

/* Sets the error, in words that name the upstream. The message of a PW_ERROR_NOT_FOUND is what the
 * upstream answered, or "". */
void pw_project_fail(PwProject *project, const GError *cause);
/* Refs `link`, whose name must not sort before the last one's. Of the links to one filename the
 * first counts, unless only a later one has a SHA-256. False if their SHA-256 differ. */
bool pw_project_add_link(PwProject *project, PwLink *link);
/* Adds the project's own links and warnings from a page of many. False if it has no such link. */
bool pw_project_take_from(PwProject *project, const PwProject *page);

/* An upstream's last answer for a page, kept for conditional requests and for --offline. */
typedef struct {
    char *final_url; /* after redirects, without credentials */
    char *etag, *last_modified, *content_type;
    GBytes *body;      /* in UTF-8; NULL if there is no such page */
    bool is_forbidden; /* that answer was 403, and not 404 */
} PwPageCopy;

void pw_page_copy_free(PwPageCopy *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPageCopy, pw_page_copy_free)
