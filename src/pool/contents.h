/* What a wheel or an sdist says about itself. Content that pip would refuse is PW_ERROR_INVALID. */
#pragma once

#include "base/zip.h"
#include "model/facts.h"
#include "model/link.h"

/* Reads what it can of a wheel that is open anyway. It may return NULL. */
typedef PwWheelFacts *PwExamine(zip_t *zip);

/* Starts as zeros. */
typedef struct {
    PwMetadata *metadata;      /* NULL for an sdist that has none */
    GPtrArray *build_requires; /* PwRequirement, of an sdist; NULL if they cannot be read */
    GBytes *text;              /* a wheel's METADATA, byte for byte */
    char *dist_info;           /* the name of a wheel's .dist-info folder */
    GError *defect; /* why installers refuse a wheel though its metadata can be read; or NULL */
    PwWheelFacts *facts; /* from a PwExamine; or NULL */
} PwContents;

void pw_contents_clear(PwContents *contents);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwContents, pw_contents_clear)

/* `name` only tells a wheel from an sdist. `examine` may be NULL. */
bool pw_contents_read(PwContents *contents, const PwFilename *name, const char *path,
                      PwExamine *examine, GError **error);
/* Only a zip that `has_all` of the file is searched for a defect. */
bool pw_contents_read_wheel(PwContents *contents, zip_t *zip, bool has_all, GError **error);
bool pw_contents_read_sdist(PwContents *contents, const char *path, GError **error);
bool pw_contents_parse(PwContents *contents, GBytes *text, GError **error);

/* Gives `link` the metadata, unless that is of another project or version than its name. */
bool pw_contents_apply(const PwContents *contents, PwLink *link, GError **error);

/* Opens it, and with `checks_members` unpacks each of those to check its CRC. */
bool pw_wheel_check_intact(const char *path, bool checks_members, GError **error);
/* Unpacks it to its end. */
bool pw_sdist_check_intact(const char *path, GError **error);
