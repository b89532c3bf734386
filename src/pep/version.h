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
