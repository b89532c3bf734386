/* A pin file whose versions and hashes can be changed, while every other byte stays. */
#pragma once

#include "base/edit.h"
#include "model/pin.h"

typedef struct {
    char *path; /* with no symbolic links */
    GBytes *original;
    GArray *line_starts; /* size_t */
    GArray *edits;       /* PwEdit */
} PwEditableFile;

PwEditableFile *pw_editable_file_read(const char *path, GError **error);
void pw_editable_file_free(PwEditableFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwEditableFile, pw_editable_file_free)

/* Whether the exact version and the hashes of `pin`, which starts on `line`, are written out there.
 * They are not if a ${VARIABLE} gives them. */
bool pw_editable_file_has_pin(const PwEditableFile *file, unsigned line, const PwPin *pin);
/* Adds the edits for such a pin. `hashes` ("sha256:HEX") replace its own, if it has any. Of equal
 * pins on one line, each call takes the next. False if none is left. */
bool pw_editable_file_move_pin(PwEditableFile *file, unsigned line, const PwPin *pin,
                               const char *version, const GPtrArray *hashes);

/* Replaces each PwEditableFile that has edits, atomically and with its owner and permissions. None
 * is replaced unless all could be written, and none has changed since it was read. */
bool pw_editable_files_save(const GPtrArray *files, GError **error);
