/* The entries of one index at one time. */
#pragma once

#include "model/entry.h"

typedef struct {
    char *name;
    unsigned snapshot; /* 0 before the first */
    char *hold; /* if sync is to leave it alone, the digest of the pins that this holds for */
    GHashTable *projects; /* name to a sorted PwEntryArray, never empty */
} PwIndex;

PwIndex *pw_index_new(const char *name);
PwIndex *pw_index_copy(const PwIndex *index);
/* Whether `index` is a copy of `original` in which nothing has been put, dropped or set. */
bool pw_index_is_unchanged(const PwIndex *index, const PwIndex *original);
void pw_index_free(PwIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwIndex, pw_index_free)

/* Refs `entry`, which replaces one of the same filename. */
void pw_index_put(PwIndex *index, PwEntry *entry);
void pw_index_drop(PwIndex *index, PwEntry *entry);
/* The entry with that filename, or NULL. */
PwEntry *pw_index_find(const PwIndex *index, const PwFilename *name);
/* Any entry of the same release, or NULL. */
PwEntry *pw_index_find_release(const PwIndex *index, const PwFilename *name);
/* The same by the texts of its names. NULL also for a NULL project. */
PwEntry *pw_index_find_version(const PwIndex *index, const char *project, const char *version);
/* Sorted, or NULL. The array stays the index's. */
const PwEntryArray *pw_index_project(const PwIndex *index, const char *project);
/* Every entry, sorted, in a new array that refs them. */
PwEntryArray *pw_index_entries(const PwIndex *index);
/* Likewise, those whose filename `other` lacks or has with other bytes. */
PwEntryArray *pw_index_entries_not_in(const PwIndex *index, const PwIndex *other);
/* Likewise, those of the project and versions that `requirement` names. */
PwEntryArray *pw_index_matching(const PwIndex *index, const PwRequirement *requirement);
/* Likewise, those that an alias stands for. */
PwEntryArray *pw_index_real_entries(const PwIndex *index, PwEntry *alias);

bool pw_index_has_yanks(const PwIndex *index);
/* The admin's reason for yanking that file. If the index lacks the file, the reason for its release
 * if all of that is yanked. Else NULL. */
const char *pw_index_yank_for(const PwIndex *index, const PwFilename *name);

/* The project names in ranks (GPtrArray of GPtrArray of the index's strings). What a project needs
 * is in an earlier rank, cycles aside: pages appear in this order, and go in its reverse. */
GPtrArray *pw_index_ranks(const PwIndex *index);
