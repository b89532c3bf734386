/* How a connection is made: the proxy, whom to trust, and our own certificate. Where the config is
 * silent, the variables that pip and uv read give the default. */
#pragma once

#include "base/events.h"
#include "model/config.h"
#include "net/url.h"

#include <curl/curl.h>

/* The texts are the config's or the environment's. Each may be NULL. */
typedef struct {
    const char *proxy;      /* for every host */
    const char *http_proxy; /* HTTP_PROXY, which libcurl reads only in lower case */
    const char *no_proxy;
    const char *ca_file, *ca_folder;
    bool trusts_system; /* beside those two */
    const char *client_cert, *client_key;
    const char *netrc;
} PwRoute;

PwRoute pw_route_new(const PwNetConfig *config, const PwEvents *events);
void pw_route_apply(const PwRoute *route, const PwUrl *url, CURL *easy);
