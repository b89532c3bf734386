/* A small subset of Mustache, for the files in www/. No tag puts text in unescaped.
 *
 *   {{name}}               a string or an integer, from the innermost object that has the key
 *   {{.}}                  the current item
 *   {{#name}}…{{/name}}    once for each item of an array, or once for any other value that is set
 *   {{?name}}…{{/name}}    once if the value is set
 *   {{^name}}…{{/name}}    once if it is not: missing, null, false, 0, "" or []
 *   {{>file}}              www/file
 */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* NULL if a tag or a section is not closed, or a file is not compiled in. */
GBytes *pw_template_render(const char *source, const json_t *data, GError **error);
