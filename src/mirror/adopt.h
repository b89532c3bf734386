/* Takes into the database what a tree publishes and the database does not know. The tree is root,
 * or a destination. */
#pragma once

#include "mirror/mirror.h"

typedef struct {
    const char *top;
    const PwPool *pool; /* on that folder */
    const char *title;  /* for messages: "root", "[publish cdn]" */
    /* The tree follows from the database, so what it no longer lists was removed. Otherwise the
     * index gets the files of both. Cleared if the database keeps anything that the tree lacks. */
    bool is_exact;
    bool has_damage; /* set if a page could not be read */
} PwTree;

/* Proposes the index as the tree has it, unless the database has all of that already. */
bool pw_adopt_index(PwMirror *mirror, PwTree *tree, const char *name, GError **error);
/* Commits those proposals, and records a rebuild. `revision` is the tree's, or NULL. */
bool pw_adopt_commit(PwMirror *mirror, const PwTree *tree, const PwRevision *revision,
                     GError **error);
