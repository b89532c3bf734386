#include "model/problem_code.h"

#include "base/text.h"

typedef enum {
    WARNING,
    NOTICE, /* a warning that some commands make an error, so `allow` may not name it */
    ERROR,  /* but `allow` may name it */
    FAULT,
} Kind;

static const struct {
    const char *name;
    Kind kind;
} codes[PW_PROBLEM_CODES] = {
    [PW_PROBLEM_BAD_PIN] = {"bad-pin", FAULT},
    [PW_PROBLEM_EMPTY_PIN_LIST] = {"empty-pin-list", WARNING},
    [PW_PROBLEM_IGNORED_OPTION] = {"ignored-option", WARNING},
    [PW_PROBLEM_CONTINUED_COMMENT] = {"continued-comment", WARNING},
    [PW_PROBLEM_UNRESOLVABLE] = {"unresolvable", FAULT},
    [PW_PROBLEM_SEARCH_LIMIT] = {"search-limit", FAULT},
    [PW_PROBLEM_GAP] = {"gap", WARNING},
    [PW_PROBLEM_CONFLICT] = {"conflict", WARNING},
    [PW_PROBLEM_HELD_BACK] = {"held-back", WARNING},
    [PW_PROBLEM_UNKNOWN_EXTRA] = {"unknown-extra", WARNING},
    [PW_PROBLEM_YANKED_RELEASE] = {"yanked-release", WARNING},
    [PW_PROBLEM_PRERELEASE_TAKEN] = {"prerelease-taken", WARNING},
    [PW_PROBLEM_TOO_NEW] = {"too-new", WARNING},
    [PW_PROBLEM_DELISTED] = {"delisted", WARNING},
    [PW_PROBLEM_WHEEL_LEFT_OUT] = {"wheel-left-out", WARNING},
    [PW_PROBLEM_UNKNOWN_DEPENDENCIES] = {"unknown-dependencies", WARNING},
    [PW_PROBLEM_NEEDS_BUILD] = {"needs-build", WARNING},
    [PW_PROBLEM_NOT_UNIVERSAL] = {"not-universal", WARNING},
    [PW_PROBLEM_LABEL_MISMATCH] = {"label-mismatch", WARNING},
    [PW_PROBLEM_TOOLKIT_MISMATCH] = {"toolkit-mismatch", WARNING},
    [PW_PROBLEM_UNREACHABLE] = {"unreachable", FAULT},
    [PW_PROBLEM_FETCH_FAILED] = {"fetch-failed", FAULT},
    [PW_PROBLEM_CHANGED_FILE] = {"changed-file", FAULT},
    [PW_PROBLEM_BAD_LINK] = {"bad-link", WARNING},
    [PW_PROBLEM_BAD_METADATA] = {"bad-metadata", WARNING},
    [PW_PROBLEM_QUARANTINED] = {"quarantined", WARNING},
    [PW_PROBLEM_QUARANTINE_UNCHECKED] = {"quarantine-unchecked", WARNING},
    [PW_PROBLEM_YANKS_NOT_FOLLOWED] = {"yanks-not-followed", WARNING},
    [PW_PROBLEM_UNREADABLE_NETRC] = {"unreadable-netrc", WARNING},
    [PW_PROBLEM_NEWER_API] = {"newer-api", WARNING},
    [PW_PROBLEM_UNUSED_UPSTREAM] = {"unused-upstream", WARNING},
    [PW_PROBLEM_SHADOWED] = {"shadowed", ERROR},
    [PW_PROBLEM_UNINSTALLABLE] = {"uninstallable", WARNING},
    [PW_PROBLEM_MISSING_DEPENDENCY] = {"missing-dependency", FAULT},
    [PW_PROBLEM_BLOCKED] = {"blocked", FAULT},
    [PW_PROBLEM_DELETED_FILE] = {"deleted-file", FAULT},
    [PW_PROBLEM_BLOCKED_DEPENDENCY] = {"blocked-dependency", FAULT},
    [PW_PROBLEM_WRONG_ACCELERATOR] = {"wrong-accelerator", WARNING},
    [PW_PROBLEM_BAD_WHEEL] = {"bad-wheel", FAULT},
    [PW_PROBLEM_NO_TARGET] = {"no-target", FAULT},
    [PW_PROBLEM_TOO_OLD] = {"too-old", FAULT},
    [PW_PROBLEM_INCOMPLETE] = {"incomplete", WARNING},
    [PW_PROBLEM_STALE] = {"stale", ERROR},
    [PW_PROBLEM_WAITING] = {"waiting", WARNING},
    [PW_PROBLEM_NOT_TAKEN] = {"not-taken", WARNING},
    [PW_PROBLEM_INCOMING_FAILED] = {"incoming-failed", FAULT},
    [PW_PROBLEM_STILL_NEEDED] = {"still-needed", FAULT},
    [PW_PROBLEM_REFUSED] = {"refused", FAULT},
    [PW_PROBLEM_YANKED_UPSTREAM] = {"yanked-upstream", FAULT},
    [PW_PROBLEM_FROZEN_CHANGED] = {"frozen-changed", WARNING},
    [PW_PROBLEM_HELD] = {"held", WARNING},
    [PW_PROBLEM_LEFT_OUT_OF_LOCK] = {"left-out-of-lock", WARNING},
    [PW_PROBLEM_DROPPED_HASHES] = {"dropped-hashes", WARNING},
    [PW_PROBLEM_VULNERABLE] = {"vulnerable", WARNING},
    [PW_PROBLEM_MALWARE] = {"malware", WARNING},
    [PW_PROBLEM_UNREADABLE_ADVISORIES] = {"unreadable-advisories", WARNING},
    [PW_PROBLEM_OLD_ADVISORIES] = {"old-advisories", WARNING},
    [PW_PROBLEM_BAD_ADVISORY] = {"bad-advisory", WARNING},
    [PW_PROBLEM_NOT_PORTED] = {"not-ported", WARNING},
    [PW_PROBLEM_UNLOADABLE] = {"unloadable", WARNING},
    [PW_PROBLEM_FILE_COLLISION] = {"file-collision", WARNING},
    [PW_PROBLEM_UNSUPPORTED_GPU] = {"unsupported-gpu", WARNING},
    [PW_PROBLEM_OLD_DRIVER] = {"old-driver", WARNING},
    [PW_PROBLEM_DROPPED_GPU] = {"dropped-gpu", WARNING},
    [PW_PROBLEM_UNINSPECTED] = {"uninspected", WARNING},
    [PW_PROBLEM_NOT_IMPORTED] = {"not-imported", WARNING},
    [PW_PROBLEM_STORED_TWICE] = {"stored-twice", WARNING},
    [PW_PROBLEM_PATH_TAKEN] = {"path-taken", FAULT},
    [PW_PROBLEM_PAGE_WITHHELD] = {"page-withheld", WARNING},
    [PW_PROBLEM_DAMAGED_FILE] = {"damaged-file", FAULT},
    [PW_PROBLEM_DAMAGED_PAGE] = {"damaged-page", FAULT},
    [PW_PROBLEM_DAMAGED_DATABASE] = {"damaged-database", NOTICE},
    [PW_PROBLEM_REBUILT_DATABASE] = {"rebuilt-database", NOTICE},
    [PW_PROBLEM_OTHER_MIRROR] = {"other-mirror", FAULT},
    [PW_PROBLEM_ROOT_BEHIND] = {"root-behind", FAULT},
    [PW_PROBLEM_UNKNOWN_FILE] = {"unknown-file", WARNING},
    [PW_PROBLEM_NOTHING_DELETED] = {"nothing-deleted", NOTICE},
    [PW_PROBLEM_PUBLISH_FAILED] = {"publish-failed", FAULT},
    [PW_PROBLEM_DESTINATION_AHEAD] = {"destination-ahead", FAULT},
    [PW_PROBLEM_DESTINATION_BEHIND] = {"destination-behind", FAULT},
    [PW_PROBLEM_UNUSED_DEFAULTS] = {"unused-defaults", WARNING},
    [PW_PROBLEM_NO_INDEXES] = {"no-indexes", WARNING},
    [PW_PROBLEM_LEFT_CONFIG] = {"left-config", WARNING},
    [PW_PROBLEM_UNFINISHED_SYNC] = {"unfinished-sync", FAULT},
    [PW_PROBLEM_USAGE] = {"usage", FAULT},
    [PW_PROBLEM_LOCKED] = {"locked", FAULT},
    [PW_PROBLEM_STOPPED] = {"stopped", FAULT},
    [PW_PROBLEM_FAILED] = {"failed", FAULT},
    [PW_PROBLEM_LEGACY] = {"legacy", WARNING},
};

const char *pw_problem_code_name(PwProblemCode code)
{
    return codes[code].name;
}

PwSeverity pw_problem_code_severity(PwProblemCode code)
{
    Kind kind = codes[code].kind;
    return kind == WARNING || kind == NOTICE ? PW_SEVERITY_WARNING : PW_SEVERITY_ERROR;
}

bool pw_problem_code_can_be_allowed(PwProblemCode code)
{
    return codes[code].kind == WARNING || codes[code].kind == ERROR;
}

bool pw_problem_code_parse(const char *name, PwProblemCode *code, GError **error)
{
    const char *names[PW_PROBLEM_CODES + 1] = {NULL};
    for (unsigned i = 0; i < PW_PROBLEM_CODES; i++) {
        names[i] = codes[i].name;
        if (g_str_equal(name, names[i])) {
            *code = (PwProblemCode)i;
            return true;
        }
    }
    g_autofree char *nearest = pw_text_nearest_line(name, names);
    return pw_fail(error, PW_ERROR_USAGE, "there is no problem code '%s'%s", name, nearest);
}

PwProblemCode pw_problem_code_of_error(const GError *error)
{
    if (pw_error_is(error, PW_ERROR_USAGE))
        return PW_PROBLEM_USAGE;
    if (pw_error_is(error, PW_ERROR_LOCKED))
        return PW_PROBLEM_LOCKED;
    if (pw_error_is(error, PW_ERROR_STOPPED))
        return PW_PROBLEM_STOPPED;
    if (pw_error_is(error, PW_ERROR_OTHER_MIRROR))
        return PW_PROBLEM_OTHER_MIRROR;
    if (pw_error_is(error, PW_ERROR_ROOT_BEHIND))
        return PW_PROBLEM_ROOT_BEHIND;
    if (pw_error_is(error, PW_ERROR_CORRUPT))
        return PW_PROBLEM_DAMAGED_DATABASE;
    return pw_error_is(error, PW_ERROR_UNREACHABLE) ? PW_PROBLEM_UNREACHABLE : PW_PROBLEM_FAILED;
}

const char *pw_severity_text(PwSeverity severity)
{
    static const char *const texts[] = {"warning", "error", "allowed"};
    return texts[severity];
}
