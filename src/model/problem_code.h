/* Every kind of problem. The names are a promise to users, and docs/problems.md explains each. */
#pragma once

#include "base/error.h"

typedef enum {
    PW_SEVERITY_WARNING,
    PW_SEVERITY_ERROR,
    PW_SEVERITY_ALLOWED, /* by the config, so it is not reported */
} PwSeverity;

typedef enum {
    /* What pins ask for, and what they get. */
    PW_PROBLEM_BAD_PIN,
    PW_PROBLEM_EMPTY_PIN_LIST,
    PW_PROBLEM_IGNORED_OPTION,
    PW_PROBLEM_CONTINUED_COMMENT,
    PW_PROBLEM_UNRESOLVABLE,
    PW_PROBLEM_SEARCH_LIMIT,
    PW_PROBLEM_GAP,
    PW_PROBLEM_CONFLICT,
    PW_PROBLEM_HELD_BACK,
    PW_PROBLEM_UNKNOWN_EXTRA,
    PW_PROBLEM_YANKED_RELEASE,
    PW_PROBLEM_PRERELEASE_TAKEN,
    PW_PROBLEM_DELISTED,
    PW_PROBLEM_WHEEL_LEFT_OUT,
    PW_PROBLEM_UNKNOWN_DEPENDENCIES,
    PW_PROBLEM_NEEDS_BUILD,
    PW_PROBLEM_TOOLKIT_MISMATCH,
    /* What upstreams answer. */
    PW_PROBLEM_UNREACHABLE,
    PW_PROBLEM_FETCH_FAILED,
    PW_PROBLEM_CHANGED_FILE,
    PW_PROBLEM_BAD_LINK,
    PW_PROBLEM_BAD_METADATA,
    PW_PROBLEM_QUARANTINED,
    PW_PROBLEM_QUARANTINE_UNCHECKED,
    PW_PROBLEM_YANKS_NOT_FOLLOWED,
    PW_PROBLEM_UNREADABLE_NETRC,
    PW_PROBLEM_NEWER_API,
    PW_PROBLEM_UNUSED_UPSTREAM,
    PW_PROBLEM_SHADOWED,
    /* What an index publishes. */
    PW_PROBLEM_UNINSTALLABLE,
    PW_PROBLEM_MISSING_DEPENDENCY,
    PW_PROBLEM_BLOCKED,
    PW_PROBLEM_DELETED_FILE,
    PW_PROBLEM_BLOCKED_DEPENDENCY,
    PW_PROBLEM_WRONG_ACCELERATOR,
    PW_PROBLEM_BAD_WHEEL,
    PW_PROBLEM_NO_TARGET,
    PW_PROBLEM_TOO_OLD,
    PW_PROBLEM_INCOMPLETE,
    PW_PROBLEM_STALE,
    PW_PROBLEM_WAITING,
    PW_PROBLEM_NOT_TAKEN,
    PW_PROBLEM_STILL_NEEDED,
    PW_PROBLEM_REFUSED,
    PW_PROBLEM_YANKED_UPSTREAM,
    PW_PROBLEM_FROZEN_CHANGED,
    PW_PROBLEM_HELD,
    PW_PROBLEM_LEFT_OUT_OF_LOCK,
    PW_PROBLEM_DROPPED_HASHES,
    /* What advisories say. */
    PW_PROBLEM_VULNERABLE,
    PW_PROBLEM_MALWARE,
    PW_PROBLEM_UNREADABLE_ADVISORIES,
    PW_PROBLEM_OLD_ADVISORIES,
    PW_PROBLEM_BAD_ADVISORY,
    /* What is inside wheels. */
    PW_PROBLEM_UNLOADABLE,
    PW_PROBLEM_FILE_COLLISION,
    PW_PROBLEM_UNSUPPORTED_GPU,
    PW_PROBLEM_OLD_DRIVER,
    PW_PROBLEM_DROPPED_GPU,
    PW_PROBLEM_UNINSPECTED,
    /* The mirror's own files and runs. */
    PW_PROBLEM_PATH_TAKEN,
    PW_PROBLEM_PAGE_WITHHELD,
    PW_PROBLEM_DAMAGED_FILE,
    PW_PROBLEM_DAMAGED_PAGE,
    PW_PROBLEM_DAMAGED_DATABASE,
    PW_PROBLEM_REBUILT_DATABASE,
    PW_PROBLEM_OTHER_MIRROR,
    PW_PROBLEM_ROOT_BEHIND,
    PW_PROBLEM_UNKNOWN_FILE,
    PW_PROBLEM_NOTHING_DELETED,
    PW_PROBLEM_PUBLISH_FAILED,
    PW_PROBLEM_DESTINATION_AHEAD,
    PW_PROBLEM_DESTINATION_BEHIND,
    PW_PROBLEM_NO_INDEXES,
    PW_PROBLEM_LEFT_CONFIG,
    PW_PROBLEM_UNFINISHED_SYNC,
    PW_PROBLEM_USAGE,
    PW_PROBLEM_LOCKED,
    PW_PROBLEM_STOPPED,
    PW_PROBLEM_FAILED,
    PW_PROBLEM_LEGACY,
    PW_PROBLEM_CODES,
} PwProblemCode;

/* "held-back" */
const char *pw_problem_code_name(PwProblemCode code);
/* Its severity where neither `deny` nor `allow` names it. */
PwSeverity pw_problem_code_severity(PwProblemCode code);
/* False for a fault, such as a wrong hash. */
bool pw_problem_code_can_be_allowed(PwProblemCode code);
/* Fails with the nearest name. */
bool pw_problem_code_parse(const char *name, PwProblemCode *code, GError **error);
/* The code of an error that ends a command. */
PwProblemCode pw_problem_code_of_error(const GError *error);

const char *pw_severity_text(PwSeverity severity);
