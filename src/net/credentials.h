/* Which credentials a URL gets. Each hop of a redirect asks anew. */
#pragma once

#include "model/config.h"
#include "net/url.h"

typedef struct PwCredentials PwCredentials;

/* Both are NULL if there is none. */
typedef struct {
    const char *user, *password;
} PwLogin;

/* Those in the URLs of the config's upstreams, and those in the text of a netrc file. */
PwCredentials *pw_credentials_new(const PwConfig *config, const char *netrc);
void pw_credentials_free(PwCredentials *credentials);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwCredentials, pw_credentials_free)

/* `asker` is the upstream whose page or file this is, or NULL. The login lasts as long as
 * `credentials` and `url` do. */
PwLogin pw_credentials_for(const PwCredentials *credentials, const PwUpstream *asker,
                           const PwUrl *url);
