/* How a stage tells what it is doing without printing. Calls come on the main thread. */
#pragma once

#include <glib.h>

typedef struct {
    const char *activity; /* "downloading", "verifying" */
    unsigned files_done, files_total;
    gint64 bytes_done, bytes_total; /* the total counts the sizes that are known so far */
} PwProgress;

typedef struct {
    /* Called often. The last call of an activity has files_done == files_total. */
    void (*progress)(const PwProgress *progress, void *data);
    /* A line for a log, such as "retrying in 2 s". */
    void (*note)(const char *text, void *data);
    void *data;
} PwEvents;

/* `events` may be NULL. */
void pw_events_progress(const PwEvents *events, const PwProgress *progress);
void pw_events_note(const PwEvents *events, const char *format, ...) G_GNUC_PRINTF(2, 3);
