/* An http or https URL, read by the parser that will also send it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *text;   /* without credentials */
    char *shown;  /* also without its query, which may hold a signature */
    char *origin; /* "https://host", with ":port" unless it is the default */
    char *host;   /* in lower case */
    char *port;   /* NULL for the default */
    bool is_https;
    char *user, *password; /* decoded; each may be NULL */
} PwUrl;

/* NULL for any other scheme, and for what is no URL. */
PwUrl *pw_url_parse(const char *text);
void pw_url_free(PwUrl *url);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwUrl, pw_url_free)
