/* Finds the file that a page on disk means. Such a page was written for a web server, so it may
 * link to "/whl/x.whl" or to its own site's full URL. */
#pragma once

#include "model/link.h"

/* Points the link at its file, if that is in `folder`, a folder above it, or the root. A file on
 * disk whose page gives no upload time gets the time of its last change. */
void pw_local_link_resolve(PwLink *link, const char *folder, const PwConfig *config);
