/* PEP 440 specifier sets, such as ">=13.0.88,<14". The empty one contains every version. */
#pragma once

#include "pep/version.h"

typedef struct PwSpecifier PwSpecifier;

PwSpecifier *pw_specifier_parse(const char *text, GError **error);
/* For Requires-Python, which never fails: ">=3.6.*", "!=3.0*" and "3" are read as their authors
 * meant them, and a clause that makes no sense is left out. */
PwSpecifier *pw_specifier_parse_lenient(const char *text);
void pw_specifier_free(PwSpecifier *specifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwSpecifier, pw_specifier_free)

/* The clauses in their order, without spaces; "" if there are none. */
const char *pw_specifier_text(const PwSpecifier *specifier);
/* Pre-releases are contained like any version: whether to take one is the resolver's choice. */
bool pw_specifier_contains(const PwSpecifier *specifier, const PwVersion *version);
/* True only if every version from `low` to `high` is contained, or none is. It is false where a
 * clause names a version in between, so halving a sorted list finds the matches in few steps. */
bool pw_specifier_is_uniform(const PwSpecifier *specifier, const PwVersion *low,
                             const PwVersion *high);
/* Whether a clause asks for pre-releases by naming one, as pip judges it. */
bool pw_specifier_names_prerelease(const PwSpecifier *specifier);
/* The version of an "==" without a wildcard, or of an "==="; else NULL. */
const PwVersion *pw_specifier_exact(const PwSpecifier *specifier);
/* The first version that a clause names, less any wildcard; NULL if there is none. */
const PwVersion *pw_specifier_anchor(const PwSpecifier *specifier);

/* Reads the clauses of a requirement, which may be none, and moves *at past them. */
PwSpecifier *pw_specifier_scan(const char **at, GError **error);
/* Like pw_specifier_contains, for text that may be no version: only "===" can match that. */
bool pw_specifier_contains_text(const PwSpecifier *specifier, const char *text);
