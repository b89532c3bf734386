/* What the dynamic loader would make of a set's libraries.
 *
 * It is more lenient than the loader. Python code often loads libraries by hand before it imports a
 * module, so search paths are ignored, and any library of the set may define a symbol. */
#pragma once

#include "gate/wheel_set.h"

typedef struct PwLinkedLibrary {
    const PwSetWheel *wheel;
    const PwLibrary *library;
    GPtrArray *host_libraries; /* the sonames that it needs itself and that no wheel has */
    bool is_plugin;            /* at some depth it needs a library whose symbols are unknown */

    /* Why it does not load. Both are empty for a build that its wheel would not choose. */
    GPtrArray *missing;                          /* PwSymbol */
    const char *wanted_soname;                   /* of which the set has only another major… */
    const struct PwLinkedLibrary *other_version; /* …namely this */
} PwLinkedLibrary;

typedef struct PwLinker PwLinker;

/* It has no libraries unless the target is Linux. */
PwLinker *pw_linker_new(const PwWheelSet *set);
void pw_linker_free(PwLinker *linker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwLinker, pw_linker_free)

/* PwLinkedLibrary, wheel by wheel. */
const GPtrArray *pw_linker_libraries(const PwLinker *linker);
/* The library of another wheel that most likely should have defined what `linked` misses, or NULL.
 */
const PwLinkedLibrary *pw_linker_suspect(const PwLinker *linker, const PwLinkedLibrary *linked);
/* Its soname, else its file's name. */
const char *pw_library_name(const PwLibrary *library);
