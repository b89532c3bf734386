/* Security advisories, and which releases they affect. */
#pragma once

#include "model/policy.h"

/* What one OSV record says about one project. */
typedef struct {
    char *id;
    char *project; /* normalised */
    char *aliases; /* ids, with spaces between them */
    char *summary; /* one short line, which may be "" */
    /* The pw_advisory_version_key() of each listed version, with a space before and after it. */
    char *versions;
    /* Its ranges, with ";" between them. A range is its events with spaces between them, and an
     * event is a PwRangeEvent followed by a version: "i0 f1.13.1". */
    char *ranges;
    char *file; /* the name of the record's file in the dump */
} PwAdvisory;

typedef enum {
    PW_RANGE_INTRODUCED = 'i',
    PW_RANGE_FIXED = 'f',
    PW_RANGE_LAST_AFFECTED = 'l',
} PwRangeEvent;

void pw_advisory_free(PwAdvisory *advisory);
PW_DEFINE_ARRAY(PwAdvisoryArray, pw_advisory_array, PwAdvisory, pw_advisory_free)
/* Appends a text that equal versions share: "1.2" for 1.2.0. */
void pw_advisory_version_key(GString *key, const PwVersion *version);
bool pw_advisory_is_malware(const char *id);

/* One flaw in one release, however many records describe it. */
typedef struct {
    char **ids;  /* the id that it goes by, and then its aliases */
    char *fixed; /* the nearest later version that is known to be free of it, or NULL */
    const char *summary;
} PwFlaw;

void pw_flaw_free(PwFlaw *flaw);
PW_DEFINE_ARRAY(PwFlaws, pw_flaws, PwFlaw, pw_flaw_free)
/* What `deny` and `allow` make of it in that project. */
PwSeverity pw_flaw_severity(const PwFlaw *flaw, const char *project, const PwPolicy *policy);

/* All advisories, read one project at a time as they are asked for. Not for several threads. */
typedef struct PwAdvisories PwAdvisories;
typedef void PwAdvisoryLoad(const char *project, PwAdvisoryArray *found, void *data);

PwAdvisories *pw_advisories_new(PwAdvisoryLoad *load, void *data);
void pw_advisories_free(PwAdvisories *advisories);

/* In these, `name` is a normalised project name. `advisories` may be NULL, and keep the result. */
bool pw_advisories_mention(PwAdvisories *advisories, const char *name);
/* The release's flaws, sorted by id; NULL if it has none. */
const PwFlaws *pw_advisories_find(PwAdvisories *advisories, const char *name,
                                  const PwVersion *version);
/* The id of a flaw that the version `to` has and `from` escapes, or NULL. */
const char *pw_advisories_first_new(PwAdvisories *advisories, const char *name,
                                    const PwVersion *from, const PwVersion *to);
/* The id of a "MAL-" record that covers the release, or NULL. */
const char *pw_advisories_malware(PwAdvisories *advisories, const char *name,
                                  const PwVersion *version);
