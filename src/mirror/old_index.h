/* Reads an index that is to be imported. */
#pragma once

#include "mirror/fetcher.h"

typedef struct {
    const PwIndexConfig *index; /* that it is to become */
    PwUpstream *source;         /* stays the config's, which gives the network its login */
    bool is_in_place;           /* the source is the index's own folder under the root */
} PwImport;

/* Sorted, one for each filename. A page that cannot be read goes to `problems`, and a file that we
 * cannot hold to `left_out`. Fails if the index cannot be read at all, or lists no file. */
PwLinkArray *pw_old_index_read(PwFetcher *fetcher, const PwImport *import, PwProblems *problems,
                               GPtrArray *left_out, GError **error);
