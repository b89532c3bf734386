/* The pages that installers read: PEP 503 and PEP 691, each with a .gz. The same index always
 * gives the same bytes. Callers ask pw_pages_check_place() before a page is first written. */
#pragma once

#include "model/index.h"

/* Brings the pages in line with `index`, and writes only those that differ on disk. `shown` is the
 * index as it was last rendered in full, or NULL if that is `index` itself. Files appear after what
 * they need and go before it, so that every instant is whole. */
bool pw_pages_render(const char *root, const PwIndex *shown, const PwIndex *index, GError **error);
/* Takes away every page of a retired index, but none of an index inside it. */
bool pw_pages_remove(const char *root, const PwIndex *shown, GError **error);

/* Fails if a file that is not ours is where the project's page would go, or with a NULL project
 * the index's own page. A page of another index counts as not ours. */
bool pw_pages_check_place(const char *root, const char *index, const char *project, GError **error);
/* Texts that say which pages are missing, differ from `index` or are left over. */
GPtrArray *pw_pages_verify(const char *root, const PwIndex *index);
