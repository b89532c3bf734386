/* Whether an index runs on a given machine. It reads no wheel and asks no upstream. */
#pragma once

#include "gate/unloadable.h"
#include "mirror/mirror.h"

typedef struct {
    const PwIndex *index;
    char **requirements;        /* NULL-terminated; none for the index's own install sets */
    const GPtrArray *gpus;      /* PwGpu; NULL for the index's */
    const char *driver, *glibc; /* NULL for the index's driver, and for its targets' glibc */
} PwMachineRequest;

/* One project on one GPU. Of its wheels in the sets, the weakest counts. */
typedef struct {
    PwGpuSupport support;
    PwEntry *entry;
    GHashTable *weaker_libraries; /* filenames */
} PwGpuCell;

typedef struct {
    const char *project;
    bool is_named;
    GArray *cells; /* PwGpuCell, one for each GPU */
} PwGpuRow;

typedef struct {
    PwEntry *entry;
    char *path, *reason;
} PwSkippedLibrary;

typedef struct {
    GPtrArray *gpus;  /* PwGpu: those asked for, else the usual ones */
    bool are_asked;   /* whether they were judged, and not only shown */
    GPtrArray *rows;  /* PwGpuRow: the named projects first, then by name */
    GArray *supports; /* PwGpuSupport for each GPU: the weakest among the named wheels */
    GArray *skipped;  /* PwSkippedLibrary */
    unsigned set_count;
    const char *driver; /* the lowest, or NULL */
    PwHostNeeds needs;
} PwMachineReport;

void pw_machine_report_free(PwMachineReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwMachineReport, pw_machine_report_free)

/* What is wrong joins the mirror's problems, as errors. The report borrows from the index. */
PwMachineReport *pw_check_machine(PwMirror *mirror, const PwMachineRequest *request,
                                  GError **error);
