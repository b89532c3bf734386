/* The fields that we use of a METADATA or PKG-INFO file. Immutable and reference-counted. */
#pragma once

#include "pep/requirement.h"

#define PW_METADATA_MAX_SIZE (16 * 1024 * 1024)

typedef struct {
    char *project; /* normalised */
    PwVersion *version;
    char *summary;              /* or NULL */
    char *license;              /* one short line, or NULL */
    bool is_license_expression; /* it is in SPDX's terms (PEP 639) */
    char *requires_python;      /* as written, or NULL */
    GPtrArray *requires;        /* PwRequirement */
    char **extras;              /* normalised, sorted and unique; never NULL */
    GPtrArray *build_requires;  /* PwRequirement, of an sdist; NULL if that is not known */
    bool is_static;             /* PEP 643: a wheel built from this sdist has these requirements */
    char *headers;              /* these fields alone, as UTF-8 that parses back to the same */
} PwMetadata;

/* Fails with PW_ERROR_INVALID where pip would refuse the file. */
PwMetadata *pw_metadata_parse(const char *data, size_t size, GError **error);
/* The same in two steps, so that another thread can take the second. Nothing may read the metadata
 * unless that step has succeeded. */
PwMetadata *pw_metadata_new(void);
bool pw_metadata_fill(PwMetadata *metadata, const char *data, size_t size, GError **error);
/* Stands in for the metadata of an sdist that has none: no requirements, and not static. */
PwMetadata *pw_metadata_unknown(const char *project, const PwVersion *version);
/* A copy with `build_requires`, which may be NULL. */
PwMetadata *pw_metadata_with_build(const PwMetadata *metadata, GPtrArray *build_requires);
PwMetadata *pw_metadata_ref(const PwMetadata *metadata);
void pw_metadata_unref(PwMetadata *metadata);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwMetadata, pw_metadata_unref)

bool pw_metadata_same_requirements(const PwMetadata *a, const PwMetadata *b);
