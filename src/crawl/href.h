/* The URLs of pages and of their links. Percent-escapes stay as they are written. */
#pragma once

#include "base/error.h"

#define PW_HREF_MAX_LENGTH 8192

/* `base` may be NULL. NULL if `text` is no URL or is too long. */
GUri *pw_href_parse(GUri *base, const char *text);
/* Without its fragment, and unless `with_secrets`, without credentials and query. A "+" in a remote
 * path is escaped, as pip does it, because S3 would read a space. */
char *pw_href_text(GUri *url, bool with_secrets);
/* Whether it has credentials or a query. */
bool pw_href_has_secrets(const char *href);
bool pw_href_is_remote(GUri *url);
bool pw_href_is_local(GUri *url);
/* The last part of a link's path, unescaped; NULL if it cannot be. */
char *pw_href_filename(const char *href);
/* An upstream's URL without credentials, ending in "/" unless it names one page. NULL if it is not
 * http, https or file. */
char *pw_href_upstream_url(const char *text);
/* The name in ".../NAME/", ".../NAME/index.html" or ".../NAME", if `target` is that and lies just
 * below `page`; else NULL. `is_folder` tells the last form from the others. */
char *pw_href_subpage(GUri *page, GUri *target, bool *is_folder);
