/* TOML, as jansson values that know their lines. */
#pragma once

#include "base/json.h"

G_BEGIN_DECLS

/* Of arrays and inline tables, and of the parts of a dotted key. */
#define PW_TOML_MAX_DEPTH 32

/* `text` is UTF-8. A float, a date or a time becomes null. `lines`, unless it is NULL, gets the
 * line of each table, array and string, by its address. An error starts with "`name`:LINE: ". */
json_t *pw_toml_parse(const char *text, const char *name, GHashTable *lines, GError **error);

G_END_DECLS
