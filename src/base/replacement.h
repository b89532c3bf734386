/* Replaces files that belong to the user. Unlike base/batch.h, it keeps their owners and
 * permissions, and needs no folder of its own. */
#pragma once

#include "base/error.h"

typedef struct PwReplacement PwReplacement;

/* Discards the new content, unless it was committed. */
void pw_replacement_free(PwReplacement *replacement);
PW_DEFINE_ARRAY(PwReplacements, pw_replacements, PwReplacement, pw_replacement_free)

/* Writes `content` durably beside `path`, which must be a file that this user may write. */
bool pw_replacements_add(PwReplacements *replacements, const char *path, const GString *content,
                         GError **error);
/* Puts each in place atomically. */
bool pw_replacements_commit(PwReplacements *replacements, GError **error);
