/* PEP 508 environment markers. */
#pragma once

#include "base/error.h"

#define PW_MARKER_MAX_DEPTH 100

/* What markers can ask about. It is a plain value, free to copy. */
typedef struct {
    const char *implementation_name;
    const char *os_name;
    const char *platform_machine;
    const char *platform_python_implementation;
    const char *platform_system;
    const char *platform_version;
    const char *sys_platform;
    char platform_release[32];
    char python_version[16];
    char python_full_version[32]; /* implementation_version too, as on CPython */
} PwEnvironment;

typedef struct PwMarker PwMarker;

PwMarker *pw_marker_parse(const char *text, GError **error);
void pw_marker_free(PwMarker *marker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwMarker, pw_marker_free)

/* The normal form. */
const char *pw_marker_text(const PwMarker *marker);
bool pw_marker_mentions_extra(const PwMarker *marker);

typedef enum {
    PW_MARKER_FALSE,
    PW_MARKER_TRUE,
    PW_MARKER_UNDEFINED, /* a comparison with no meaning, at which pip stops */
} PwMarkerResult;

/* What is left open when a marker is asked whether it may hold. */
typedef struct {
    /* The extras in force, normalised and NULL-terminated. With NULL, every test of `extra`,
     * `extras` or `dependency_groups` passes. */
    const char *const *extras;
    bool is_any_platform; /* every test passes but those of extras and of Python's version */
} PwMarkerScope;

/* An undefined comparison may hold. */
bool pw_marker_may_hold(const PwMarker *marker, const PwEnvironment *environment,
                        PwMarkerScope scope);

/* `extra` is normalised, or "" for none. */
PwMarkerResult pw_marker_evaluate(const PwMarker *marker, const PwEnvironment *environment,
                                  const char *extra);
