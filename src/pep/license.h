/* A short name for a project's licence, from the three ways that metadata has to give one. */
#pragma once

#include "base/error.h"

/* `field` is the License header, and `classifiers` holds the texts of Classifier. Either may be
 * NULL. Gives one line, or NULL if neither says anything. */
char *pw_license_describe(const char *field, const GPtrArray *classifiers);
