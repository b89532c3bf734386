/* The files of an `incoming` folder, into which other programs write at any time. */
#pragma once

#include "base/error.h"

#include <sys/stat.h>

/* The folder within it that refused wheels move to. */
#define PW_REFUSED_FOLDER "refused"

typedef struct {
    char *path;
    const char *name; /* the end of `path` */
    struct stat seen; /* when it was listed */
} PwDroppedFile;

void pw_dropped_file_free(PwDroppedFile *file);
PW_DEFINE_ARRAY(PwDroppedFiles, pw_dropped_files, PwDroppedFile, pw_dropped_file_free)

/* The regular files that are named *.whl, sorted; none if the folder does not exist. Unless it is
 * NULL, `leftovers` gets the names of what no sync will take, refused wheels too. */
PwDroppedFiles *pw_incoming_list(const char *folder, GPtrArray *leftovers, GError **error);
/* Whether it has been written to, replaced or taken away since it was listed. */
bool pw_dropped_file_has_changed(const PwDroppedFile *file);
/* Whether it was written to lately, and looks like the first part of a zip. */
bool pw_dropped_file_is_unfinished(const PwDroppedFile *file);

/* These two leave a file alone if it has changed, since that is another wheel now. */
bool pw_dropped_file_remove(const PwDroppedFile *file, GError **error);
/* Moves it to the folder of refused wheels, beside a file NAME.reason. */
bool pw_dropped_file_set_aside(const PwDroppedFile *file, const char *reason, GError **error);
