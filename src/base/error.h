/* The one way to fail: set a GError and return false or NULL. */
#pragma once

#include "base/array.h"

#include <glib.h>
#include <stdbool.h>

#define PW_ERROR pw_error_quark()
GQuark pw_error_quark(void);

typedef enum {
    PW_ERROR_FAILED,
    PW_ERROR_USAGE,        /* a bad command line or config */
    PW_ERROR_LOCKED,       /* another run holds the lock */
    PW_ERROR_INVALID,      /* the content is bad or past a limit; another try would not help */
    PW_ERROR_NOT_FOUND,    /* the file or page does not exist */
    PW_ERROR_UNREACHABLE,  /* the host does not answer */
    PW_ERROR_CORRUPT,      /* the database is damaged */
    PW_ERROR_OTHER_MIRROR, /* root and state belong to different mirrors */
    PW_ERROR_ROOT_BEHIND,  /* root is empty, or older than the database */
    PW_ERROR_STOPPED,      /* SIGINT or SIGTERM */
} PwErrorCode;

/* Each returns false, so that a caller can end with `return pw_fail(...)`. */
bool pw_fail(GError **error, PwErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Appends errno's text. ENOENT gives PW_ERROR_NOT_FOUND. */
bool pw_fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Puts "PREFIX: " before the message of an error that is already set. */
bool pw_fail_prefix(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Hands on `cause`, which it takes. */
bool pw_fail_with(GError **error, GError *cause);

bool pw_error_is(const GError *error, PwErrorCode code);
