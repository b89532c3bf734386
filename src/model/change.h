/* The difference between two indexes, release by release. */
#pragma once

#include "model/index.h"

typedef enum {
    PW_CHANGE_ADDED,
    PW_CHANGE_REMOVED,
    PW_CHANGE_UPGRADED,
    PW_CHANGE_DOWNGRADED,
    PW_CHANGE_RENAMED, /* the same version under another CUDA's name */
    PW_CHANGE_FILES,   /* the same release, with other files */
    PW_CHANGE_YANKED,
    PW_CHANGE_UNYANKED,
} PwChangeKind;

typedef struct {
    PwChangeKind kind;
    PwEntry *before, *after; /* one file of each release; NULL on the side that has none */
    bool before_stays;       /* an upgrade beside which the older release is still published */
    unsigned files, changed_files; /* of the release, and those replaced or (un)yanked */
} PwChange;

/* PwChange, by project. */
GPtrArray *pw_changes_between(const PwIndex *before, const PwIndex *after);
/* "added", "upgraded", ... */
const char *pw_change_kind_text(PwChangeKind kind);
/* "nvidia-cudnn-cu13 9.12.0.46 → 9.13.0.50" */
char *pw_change_describe(const PwChange *change);
