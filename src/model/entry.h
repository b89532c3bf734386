/* A file as one index publishes it. Immutable and reference-counted. */
#pragma once

#include "model/link.h"

typedef enum {
    PW_ORIGIN_UPSTREAM,
    PW_ORIGIN_LOCAL, /* from `add` */
    PW_ORIGIN_ALIAS, /* our own metadata-only wheel under an old name */
} PwOrigin;

typedef struct {
    PwFile *file;
    PwOrigin origin;
    /* The reason, which may be "", or NULL if the file is not yanked. */
    const char *yanked_upstream, *yanked_here;
    const PwFilename *name; /* the file's; pw_entry_new() sets it */
    const char
        *project_status; /* upstream's, "archived" or "archived: WHY"; NULL if it is active */
} PwEntryFields;
typedef const PwEntryFields PwEntry;

/* Copies `fields`, and all that they point to. */
PwEntry *pw_entry_new(PwEntry *fields);
/* The link's file as it is known now, with upstream's yank. */
PwEntry *pw_entry_for_link(const PwLink *link, PwOrigin origin);
PwEntry *pw_entry_with_file(PwEntry *entry, PwFile *file);
/* One more reference to `entry` itself if those are its yanks already. */
PwEntry *pw_entry_with_yanks(PwEntry *entry, const char *here, const char *upstream);
PwEntry *pw_entry_ref(PwEntry *entry);
void pw_entry_unref(PwEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwEntry, pw_entry_unref)

/* The reason that installers see, or NULL. */
const char *pw_entry_yanked(PwEntry *entry);
/* The project that an alias wheel stands for, else NULL. */
const char *pw_entry_alias_of(PwEntry *entry);

/* "upstream", "local" or "alias". Unknown text reads as upstream. */
const char *pw_origin_text(PwOrigin origin);
PwOrigin pw_origin_from_text(const char *text);

PW_DEFINE_ARRAY(PwEntryArray, pw_entry_array, PwEntry, pw_entry_unref)
/* These two add references. `more` may be NULL. */
void pw_entry_array_add(PwEntryArray *entries, PwEntry *entry);
void pw_entry_array_extend(PwEntryArray *entries, const PwEntryArray *more);
/* The files, which stay the entries'. */
PwFileArray *pw_entry_array_files(const PwEntryArray *entries);
/* In the order of pw_filename_compare(). */
void pw_entry_array_sort(PwEntryArray *entries);
/* Whether both hold the very same entries. False if either is NULL. */
bool pw_entry_array_is_copy(const PwEntryArray *entries, const PwEntryArray *other);
/* In a sorted array, which may be NULL: whether the name is there, and where it is or belongs. */
bool pw_entry_array_locate(const PwEntryArray *entries, const PwFilename *name, unsigned *position);
PwEntry *pw_entry_array_find(const PwEntryArray *entries, const PwFilename *name);
/* An entry of that release, by the texts of its names; NULL also for a NULL array or project. */
PwEntry *pw_entry_array_find_version(const PwEntryArray *entries, const char *project,
                                     const char *version);
/* In a sorted array, goes back from `position` over the entries of the release of `name`. */
unsigned pw_entry_array_release_start(const PwEntryArray *entries, const PwFilename *name,
                                      unsigned position);
/* In a sorted array, the position after the last entry of the release at `start`. */
unsigned pw_entry_array_release_end(const PwEntryArray *entries, unsigned start);
/* Likewise within one project, but 2.9 and 2.9+cpu count as one. */
unsigned pw_entry_array_public_version_end(const PwEntryArray *entries, unsigned start);

/* Walks two sorted arrays, either of which may be NULL, filename by filename. */
typedef struct {
    const PwEntryArray *lefts, *rights;
    unsigned next_left, next_right;
    PwEntry *left, *right; /* of the filename in hand; NULL on a side that lacks it */
} PwEntryMerge;

/* False after the last filename. */
bool pw_entry_merge_next(PwEntryMerge *merge);
