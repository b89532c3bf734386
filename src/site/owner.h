/* Whose file it is. Each file that we write says so near its start, in a mark such as
 * "pinwheel index" or "pinwheel project six": a generator meta in HTML, "_generator" in JSON, and
 * a comment in a stylesheet or a script. */
#pragma once

#include "base/error.h"

#define PW_GENERATOR_INDEX "pinwheel index"
#define PW_GENERATOR_STATE "pinwheel state"
#define PW_GENERATOR_BROWSE "pinwheel browse"
char *pw_owner_project_mark(const char *project);

typedef enum {
    PW_OWNER_NOBODY,   /* nothing is there */
    PW_OWNER_US,       /* it has the mark that was asked for */
    PW_OWNER_OTHER,    /* it has another of our marks */
    PW_OWNER_STRANGER, /* it has none, or cannot be read */
} PwOwner;

/* Looks inside a .gz. */
PwOwner pw_owner_of(const char *path, const char *mark);
/* Whether the file has exactly these bytes; for a .gz, once unpacked. */
bool pw_owner_file_holds(const char *path, GBytes *text);
/* For a page of PW_OWNER_OTHER. Returns false. */
bool pw_owner_fail_taken(const char *path, GError **error);
