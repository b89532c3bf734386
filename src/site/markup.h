/* Text on its way into HTML. */
#pragma once

#include <glib.h>

/* Safe between tags and in a quoted attribute. */
void pw_markup_append(GString *html, const char *text);
/* A path as a relative URL, which needs no further escaping. */
char *pw_markup_url(const char *path);
/* The relative URL from `directory`, which is below the root, up to the root: "../../". */
char *pw_markup_url_to_root(const char *directory);
