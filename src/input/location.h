/* The config's values that name a place. No message here quotes a URL. */
#pragma once

#include "base/error.h"

/* Each returns the value as PwConfig holds it. A relative path starts at `directory`. */
char *pw_location_path(const char *text, const char *directory, GError **error);
char *pw_location_upstream(const char *text, const char *directory, GError **error);
char *pw_location_path_or_url(const char *text, const char *directory, GError **error);
char *pw_location_proxy(const char *text, const char *directory, GError **error);
char *pw_location_public_url(const char *text, const char *directory, GError **error);
char *pw_location_destination(const char *text, const char *directory, GError **error);

/* Whether `path` is `folder` or lies below it, once symbolic links are followed. Both are
 * absolute, and neither need exist. */
bool pw_location_is_within(const char *path, const char *folder);
bool pw_location_check_index_name(const char *name, GError **error);
/* In any letter case. */
bool pw_location_is_file_url(const char *text);
