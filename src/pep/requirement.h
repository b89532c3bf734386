/* PEP 508 requirements. They are immutable and reference-counted. */
#pragma once

#include "pep/marker.h"
#include "pep/specifier.h"

typedef struct {
    char *name;             /* as written */
    char *project;          /* normalised */
    char **extras;          /* normalised, sorted and unique; never NULL */
    PwSpecifier *specifier; /* never NULL */
    char *url;              /* or NULL */
    PwMarker *marker;       /* or NULL */
    char *text;             /* "project[extras]specifier", for messages: no marker and no URL */
} PwRequirement;

PwRequirement *pw_requirement_parse(const char *text, GError **error);
PwRequirement *pw_requirement_ref(const PwRequirement *requirement);
void pw_requirement_unref(PwRequirement *requirement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwRequirement, pw_requirement_unref)

/* The whole requirement in normal form, which parses back to the same. */
char *pw_requirement_format(const PwRequirement *requirement);
/* `extras` are joined by commas, and `marker` may be NULL. NULL if the parts are not valid. */
PwRequirement *pw_requirement_new(const char *project, const char *extras, const char *specifier,
                                  const PwMarker *marker);
