/* One record in the Open Source Vulnerability format. */
#pragma once

#include "model/advisory.h"

/* Appends one advisory for each Python project that the record affects; none if it is withdrawn.
 * `is_python` says whether it is about Python at all. A malformed record appends nothing. */
bool pw_osv_record_read(const char *text, size_t size, const char *file, PwAdvisoryArray *found,
                        bool *is_python, GError **error);
