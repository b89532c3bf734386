/* What the name of a wheel or an sdist says. It is immutable and reference-counted. */
#pragma once

#include "pep/requirement.h"

typedef struct {
    char *text;
    char *project; /* normalised */
    PwVersion *version;
    const char *build; /* or NULL */
    const char *tags;  /* lower case and still compound, "py2.py3-none-any"; NULL for an sdist */
} PwFilename;

/* A wheel, or an sdist in .tar.gz or .zip. Whatever parses is safe as one part of a path, also
 * with ".metadata" after it, and its project is a valid name. */
PwFilename *pw_filename_parse(const char *text, GError **error);
PwFilename *pw_filename_ref(const PwFilename *filename);
void pw_filename_unref(PwFilename *filename);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwFilename, pw_filename_unref)

bool pw_filename_is_wheel(const PwFilename *name);
/* By project and version alone. */
bool pw_filename_matches(const PwFilename *name, const PwRequirement *requirement);
bool pw_filename_same_release(const PwFilename *a, const PwFilename *b);
/* By project, then oldest version first, then text. */
int pw_filename_compare(const PwFilename *a, const PwFilename *b);
/* "nvidia-cublas 13.0.0.19" */
char *pw_filename_release_text(const PwFilename *name);
