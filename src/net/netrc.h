/* netrc files. libcurl reads them too, but it takes no BOM and no long token, and it does not say
 * whether it found a login, on which the meaning of a 403 depends. */
#pragma once

#include <glib.h>

typedef struct {
    char *host;            /* in lower case; NULL for `default` */
    char *user, *password; /* each may be NULL */
} PwNetrcEntry;

/* An array that owns its PwNetrcEntry. Words that are no keywords are passed over. */
GPtrArray *pw_netrc_parse(const char *text);
/* The first entry for the host, else the default, else NULL. With `user`, only that user's. */
const PwNetrcEntry *pw_netrc_find(const GPtrArray *entries, const char *host, const char *user);
