/* Which credentials a URL gets. Each hop of a redirect asks anew. */
#pragma once

#include "model/config.h"
#include "net/url.h"

typedef struct {
    const char *user, *password; /* from an upstream's URL; or NULL */
    bool may_use_netrc;
} PwLogin;

/* The config's http and https upstreams, as an array that owns its PwUrl. */
GPtrArray *pw_credentials_collect(const PwConfig *config);
/* The texts stay the array's. */
PwLogin pw_credentials_for(const GPtrArray *upstreams, const PwUrl *url);
