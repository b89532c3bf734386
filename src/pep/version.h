/* PEP 440 versions. They are immutable. */
#pragma once

#include "base/error.h"

typedef struct PwVersion PwVersion;

PwVersion *pw_version_parse(const char *text, GError **error);
void pw_version_free(PwVersion *version);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwVersion, pw_version_free)

/* The normal form. Equal versions can differ in it: "12.9.2" and "12.9.2.0". */
const char *pw_version_text(const PwVersion *version);
int pw_version_compare(const PwVersion *a, const PwVersion *b);
/* Development releases count too. */
bool pw_version_is_prerelease(const PwVersion *version);
/* One number of the release, from the left; 0 past its end. */
guint64 pw_version_part(const PwVersion *version, unsigned position);
/* "cu130" of "2.10.0+cu130", else NULL. */
const char *pw_version_local(const PwVersion *version);

/* Reads as much as is a version and moves *at past it; NULL if none starts there. */
PwVersion *pw_version_scan(const char **at);
PwVersion *pw_version_copy(const PwVersion *version);

/* The parts of a version, in the order in which they count. */
typedef enum {
    PW_VERSION_RELEASE, /* with the epoch */
    PW_VERSION_PRE,
    PW_VERSION_POST,
    PW_VERSION_DEV,
    PW_VERSION_LOCAL,
} PwVersionSegment;

bool pw_version_has(const PwVersion *version, PwVersionSegment segment);
/* Compares the segments up to and including `last`. */
int pw_version_compare_through(const PwVersion *a, const PwVersion *b, PwVersionSegment last);
/* Ignores local labels, so 2.9 equals 2.9+cpu. */
int pw_version_compare_public(const PwVersion *a, const PwVersion *b);
/* How many numbers the release was written with. */
size_t pw_version_length(const PwVersion *version);
/* Whether the epochs and the first `count` numbers of the releases are equal. */
bool pw_version_same_prefix(const PwVersion *a, const PwVersion *b, size_t count);
