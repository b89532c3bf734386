/* The URLs of pages and of their links. Percent-escapes stay as they are written. */
#pragma once

#include "base/error.h"

#define PW_HREF_MAX_LENGTH 8192

/* `base` may be NULL. NULL if `text` is no URL or is too long. */
GUri *pw_href_parse(GUri *base, const char *text);
/* Without credentials and fragment. */
char *pw_href_text(GUri *url);
bool pw_href_is_remote(GUri *url);
bool pw_href_is_local(GUri *url);
/* The last part of a link's path, unescaped; NULL if it cannot be. */
char *pw_href_filename(const char *href);
/* An index's URL, ending in "/", without credentials; NULL if it is not http, https or file. */
char *pw_href_index_url(const char *text);
