/* The URLs in pins and locks, as one more source of an index. */
#pragma once

#include "model/pin.h"
#include "resolve/catalogue.h"

/* Lets the index's projects have the files at the URLs in `lists` (PwPinList). */
void pw_pinned_links_offer(PwCatalogue *catalogue, const char *index, const GPtrArray *lists);
/* `listed`, which may be NULL, or a view of it with those files that lasts as the catalogue does.
 */
const PwProject *pw_pinned_links_merge(PwCatalogue *catalogue, const char *index,
                                       const PwProject *listed);
