/* Where a URL in a pin or a lock may point. */
#pragma once

#include "model/config.h"

/* NULL for what is no http or https URL. */
GUri *pw_url_hosts_parse(const char *url);
/* "HOST" or "HOST:PORT". */
char *pw_url_hosts_name(GUri *url);
/* Whether url_hosts lists its host, or an upstream has that host and port. */
bool pw_url_hosts_allow(const PwConfig *config, GUri *url);
/* One word of url_hosts, as the config holds it. */
char *pw_url_hosts_read(const char *text, const char *directory, GError **error);
