/* The URLs in pins and locks. No message here quotes more of one than its host. */
#pragma once

#include "model/pin.h"

/* The last part of the path, unescaped; NULL if it cannot be. */
char *pw_pin_url_filename(const char *url);
/* Makes `link` lead to `url`, if the config, which may be NULL, allows that. Returns the host as
 * url_hosts would have it; NULL for what is no http or https URL. */
char *pw_pin_url_locate(PwLink *link, const char *url, const PwConfig *mirror);
/* For `name @ URL`: a pin of that one file, at the version in its name. */
PwPin *pw_pin_for_url(const PwRequirement *requirement, const char *place, const PwConfig *mirror,
                      GError **error);
/* Makes its --hash, if it has any, the digest of its file. */
bool pw_pin_url_take_hashes(PwPin *pin, GError **error);
