/* Platforms and Pythons as the config spells them, and the wheels that run on them (PEP 425). */
#pragma once

#include "pep/marker.h"

typedef struct PwPlatform PwPlatform;

PwPlatform *pw_platform_parse(const char *text, GError **error);
void pw_platform_free(PwPlatform *platform);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPlatform, pw_platform_free)
const char *pw_platform_text(const PwPlatform *platform);
/* "2.28" for manylinux_2_28; NULL if the platform names no glibc. */
char *pw_platform_glibc(const PwPlatform *platform);

/* One minor version of CPython. */
typedef struct {
    unsigned major, minor;
    bool free_threaded;
    char text[16]; /* "3.13t" */
} PwPython;

bool pw_python_parse(const char *text, PwPython *python, GError **error);

/* `tags` is a PwFilename's. */
bool pw_tags_run_on(const char *tags, const PwPlatform *platform, const PwPython *python);

/* What an installer goes by when several wheels of a release run on its machine. */
typedef struct {
    unsigned interpreter; /* counts first; the higher, the more the wheel is made for that Python */
    /* The versions of glibc, musl or macOS that the tags name, 2028 for 2.28; 0 for none. */
    unsigned oldest_system, newest_system;
} PwTagFit;

/* For tags that run there. */
PwTagFit pw_tags_fit(const char *tags, const PwPlatform *platform, const PwPython *python);

/* What markers see on that platform, under the given patch release of that Python. The strings
 * that it points to live as long as the platform. */
PwEnvironment pw_platform_environment(const PwPlatform *platform, const PwPython *python,
                                      unsigned patch);
