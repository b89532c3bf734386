/* jansson, with scope ownership and strings that cannot fail. */
#pragma once

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* null for NULL. Bytes that are not UTF-8, as a path may have, become U+FFFD. */
json_t *pw_json_text(const char *text);
/* The member's text, or NULL if it is missing or no string. */
const char *pw_json_get_text(const json_t *object, const char *key);
