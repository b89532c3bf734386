/* The texts of the simple API: PEP 503 HTML, and PEP 691 JSON with PEP 700's fields. */
#pragma once

#include "model/index.h"

/* `entries` is sorted and not empty. */
GBytes *pw_simple_project_html(const char *index, const PwEntryArray *entries);
GBytes *pw_simple_project_json(const char *index, const PwEntryArray *entries);
/* `projects` holds their sorted names. */
GBytes *pw_simple_index_html(const GPtrArray *projects);
GBytes *pw_simple_index_json(const GPtrArray *projects);
/* The snapshot and the hold, which installers have no use for. */
GBytes *pw_simple_state_json(const PwIndex *index);

/* The files of a project's JSON, checked. */
PwEntryArray *pw_simple_read_project(GBytes *text, const char *project, GError **error);
/* The valid project names in an index's JSON; none if it cannot be read. */
GPtrArray *pw_simple_read_index(GBytes *text);
/* Sets the snapshot and the hold. */
bool pw_simple_read_state(GBytes *text, PwIndex *index);
