/* What a wheel or an sdist says about itself. Content that pip would refuse is PW_ERROR_INVALID. */
#pragma once

#include "model/link.h"

#include <zip.h>

/* Starts as zeros. */
typedef struct {
    PwMetadata *metadata; /* NULL for an sdist that has none */
    GBytes *text;         /* a wheel's METADATA, byte for byte */
    char *dist_info;      /* the name of a wheel's .dist-info folder */
} PwContents;

void pw_contents_clear(PwContents *contents);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwContents, pw_contents_clear)

/* `name` only tells a wheel from an sdist. */
bool pw_contents_read(PwContents *contents, const PwFilename *name, const char *path,
                      GError **error);
/* Takes `source`. */
bool pw_contents_read_wheel(PwContents *contents, zip_source_t *source, GError **error);
bool pw_contents_read_sdist(PwContents *contents, const char *path, GError **error);
bool pw_contents_parse(PwContents *contents, GBytes *text, GError **error);

/* Gives `link` the metadata, unless that is of another project or version than its name. */
bool pw_contents_apply(const PwContents *contents, PwLink *link, GError **error);

/* Unpacks every member, to check its CRC. */
bool pw_wheel_check_members(const char *path, GError **error);
