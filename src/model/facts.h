/* What is inside a wheel. inspect/ reads it once, the database keeps it, and the gate judges it. */
#pragma once

#include "base/array.h"
#include "model/gpu.h"
#include "pep/filename.h"

/* A hash of a symbol's name. It has at most 15 digits, which keeps the stored lists short. */
typedef guint64 PwSymbolId;
PwSymbolId pw_symbol_id(const char *name);

typedef struct {
    PwSymbolId id;
    const char *name; /* an export has none if it is inline C++, or came from the database */
} PwSymbol;

/* A member of a wheel that is named as a shared library. */
typedef struct {
    char *path;
    char *skipped;           /* why it was not read, and all that follows is empty; or NULL */
    char *machine;           /* as platform tags name it: "x86_64" */
    char *soname;            /* or NULL */
    GPtrArray *needed;       /* sonames */
    GArray *imports;         /* PwSymbol by id; none that is weak or has a base library's version */
    GArray *exports;         /* PwSymbol by id */
    GStringChunk *names;     /* holds the symbols' names */
    char *glibc, *libstdcxx; /* the newest versions that it needs, "2.28" and "3.4.22"; or NULL */
    GArray *architectures;   /* PwArchitecture, of all its GPU code */
    /* These are for inspect/ and the views, and do not come back from the database. */
    GArray *listed_architectures; /* those in the sections that cuobjdump lists */
    guint64 gpu_code_size;
    unsigned ptx_cuda; /* the CUDA major that wrote its PTX, or 0 */
} PwLibrary;

PwLibrary *pw_library_new(const char *path);
void pw_library_free(PwLibrary *library);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwLibrary, pw_library_free)
/* The last part of its path. */
const char *pw_library_filename(const PwLibrary *library);
bool pw_library_defines(const PwLibrary *library, PwSymbolId symbol);
/* Puts an array of PwSymbol in order, and drops repeats. */
void pw_symbols_sort(GArray *symbols);

/* Reference-counted, and immutable once it is filled. */
typedef struct {
    GString *members;      /* for pw_wheel_facts_next_member() */
    GPtrArray *libraries;  /* PwLibrary */
    GArray *architectures; /* PwArchitecture, of the wheel as a whole */
    unsigned cuda;         /* the lowest CUDA major that it was built for, or 0 */
    char *refusal;         /* what in it is past a limit or is no zip file; or NULL */
} PwWheelFacts;

PwWheelFacts *pw_wheel_facts_new(void);
PwWheelFacts *pw_wheel_facts_ref(const PwWheelFacts *facts);
void pw_wheel_facts_unref(PwWheelFacts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwWheelFacts, pw_wheel_facts_unref)

typedef struct {
    const char *path;        /* in the zip file */
    const char *fingerprint; /* of its bytes: their CRC and size */
} PwMember;

void pw_wheel_facts_add_member(PwWheelFacts *facts, const char *path, guint32 crc, guint64 size);
/* `position` starts as 0. False after the last. */
bool pw_wheel_facts_next_member(const PwWheelFacts *facts, size_t *position, PwMember *member);
/* The CUDA major that a wheel is for, by its name and by the `cuda` of its facts; or 0. */
unsigned pw_wheel_cuda_major(const PwFilename *name, unsigned from_facts);
/* The processor at the end of a wheel's platform tag: "x86_64", "aarch64" or "any". */
const char *pw_wheel_machine(const PwFilename *name);
/* Roughly the memory that it holds. */
size_t pw_wheel_facts_weight(const PwWheelFacts *facts);
