#pragma once

#include "mirror/mirror.h"

/* A flaw that stands in a published release. */
typedef struct {
    const char *index;
    PwEntry *entry; /* one file of the release */
    const PwFlaw *flaw;
    char *place; /* of the pin that brings it, or NULL */
    char *chain; /* the way from that pin in words; NULL if the release is pinned itself */
} PwAuditFinding;

typedef struct {
    GArray *findings; /* PwAuditFinding; it borrows from the mirror */
    unsigned releases, allowed;
    unsigned records, skipped;
    gint64 modified; /* of the dump, in Unix seconds */
} PwAudit;

void pw_audit_clear(PwAudit *audit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwAudit, pw_audit_clear)

/* Checks the indexes of `names` (NULL-terminated), or all that are published if there are none.
 * A finding that stands is an error, and so is a dump that cannot vouch for the rest. */
bool pw_audit(PwMirror *mirror, char **names, PwAudit *audit, GError **error);
