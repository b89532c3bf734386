/* What the readers of all lock formats build: the entries, and the markers that lead to each. */
#pragma once

#include "input/document.h"

/* The ways of choosing among a uv.lock's conflicting extras and groups. */
#define PW_LOCK_MAX_SELECTIONS 1024

typedef enum {
    PW_LOCK_MIRRORED,
    PW_LOCK_NO_FILES, /* a local or editable project, or an extra of another entry */
    PW_LOCK_LOCAL_FILE,
    PW_LOCK_VCS,
} PwLockKind;

/* It owns `project` and `selector`. Its other texts are the document's. */
typedef struct PwLockEntry PwLockEntry;
struct PwLockEntry {
    const json_t *table; /* for its line */
    char *project;
    const char *version; /* or NULL, and then its files tell */
    PwLockKind kind;
    GArray *files;     /* PwLockFile */
    GPtrArray *hashes; /* for a format that names no files */
    GArray *edges;     /* PwLockEdge */
    /* It is installed only where one of these holds, if there are any. */
    GPtrArray *conditions; /* PwLockMarker */
    char *selector;        /* what `conflicts` would call it, or NULL */

    PwTargetSet reached, reached_now; /* in any selection, and in the one in hand */
    PwPin *pin;                       /* once it is made */
    bool is_needed;                   /* by another entry */
    bool is_visited;
};

typedef struct {
    const json_t *table;
    const char *name, *url, *hash; /* each may be NULL; a hash is "ALGORITHM:HEX" */
} PwLockFile;

typedef struct PwLockMarker PwLockMarker;

typedef struct {
    PwLockEntry *to;
    PwLockMarker *marker; /* or NULL */
} PwLockEdge;

typedef struct {
    PwDocument *document;
    PwLockEntry *root; /* stands for the locked project; its conditions hold for all */
    GPtrArray *entries;
    GHashTable *by_project; /* to a GPtrArray of PwLockEntry */
    GHashTable *markers;    /* text to PwLockMarker */
    GPtrArray *conflicts;   /* GPtrArray of selectors that exclude each other; NULL outside uv */
    /* For each largest set of compatible extras and groups, a GPtrArray of its PwLockEntry. */
    GPtrArray *selections;
    char *requires_python; /* as a marker, or NULL */
    bool lacks_roots;      /* the format does not say what the project itself needs */
    GStringChunk *texts;
} PwLockGraph;

PwLockGraph *pw_lock_graph_new(PwDocument *document);
void pw_lock_graph_free(PwLockGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwLockGraph, pw_lock_graph_free)

/* What is malformed becomes the document's fault, so a reader need not check any of these. */

/* With a NULL `name`, an entry with no files that no name leads to. */
PwLockEntry *pw_lock_add_entry(PwLockGraph *graph, const json_t *table, const char *name);
void pw_lock_add_file(PwLockEntry *entry, PwLockFile file);
/* `marker` may be NULL. `where` gives its line. */
void pw_lock_add_edge(PwLockGraph *graph, PwLockEntry *from, PwLockEntry *to, const json_t *where,
                      const char *marker);
void pw_lock_add_condition(PwLockGraph *graph, PwLockEntry *entry, const json_t *where,
                           const char *marker);
/* The PwLockEntry of that name, or NULL. */
const GPtrArray *pw_lock_entries_named(const PwLockGraph *graph, const char *name);
/* Refuses a format whose major version is missing or later than `newest`. */
bool pw_lock_check_format(PwLockGraph *graph, const json_t *table, const char *key,
                          unsigned newest);

/* Sets each entry's `reached`. In an index that is universal, the number after the last target
 * stands for all other platforms and later Pythons. */
void pw_lock_graph_walk(PwLockGraph *graph);
/* Where the entry could be installed at all. */
PwTargetSet pw_lock_entry_bounds(PwLockGraph *graph, const PwLockEntry *entry);

/* Walks it, and gives the document's list a pin for each entry that the index needs. */
void pw_lock_graph_make_pins(PwLockGraph *graph);

void pw_lock_read_uv(PwLockGraph *graph);
void pw_lock_read_pylock(PwLockGraph *graph);
void pw_lock_read_poetry(PwLockGraph *graph);
void pw_lock_read_pdm(PwLockGraph *graph);
void pw_lock_read_pipenv(PwLockGraph *graph);
