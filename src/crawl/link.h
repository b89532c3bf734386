/* The URLs of pages and of their links. Percent-escapes stay as they are written. */
#pragma once

#include "base/error.h"

#define PW_LINK_MAX_LENGTH 8192

/* `base` may be NULL. NULL if `text` is no URL or is too long. */
GUri *pw_link_parse(GUri *base, const char *text);
/* Without credentials and fragment. */
char *pw_link_text(GUri *url);
bool pw_link_is_remote(GUri *url);
bool pw_link_is_local(GUri *url);
/* The last part of a link's path, unescaped; NULL if it cannot be. */
char *pw_link_filename(const char *href);
/* An index's URL, ending in "/", without credentials; NULL if it is not http, https or file. */
char *pw_link_index_url(const char *text);
