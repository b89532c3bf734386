/* Ranges of versions as Poetry writes them: those of PEP 440, and "^1.2", "~1.2", "1.2" and "*". */
#pragma once

#include "input/document.h"

/* As a PEP 440 specifier. NULL if it is malformed, or has alternatives. */
char *pw_version_range_specifier(const char *range);
/* A range of Pythons, which may have alternatives, as a marker that can follow an "and"; "" for
 * all. NULL if `range` is NULL or malformed. */
char *pw_python_range_marker(const char *range);
/* The same for a member, where a malformed one is the document's fault. */
char *pw_python_range_read(PwDocument *document, const json_t *table, const char *key);
