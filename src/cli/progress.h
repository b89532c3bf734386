/* Shows a run's events on stderr: one line that is redrawn on a terminal, plain lines elsewhere. */
#pragma once

#include "base/events.h"

#include <stdbool.h>

typedef struct {
    PwEvents events;
    bool is_terminal, is_drawn;
    gint64 started, shown; /* monotonic; 0 between activities */
    gint64 bytes_at_start;
} PwProgressLine;

void pw_progress_init(PwProgressLine *line);
void pw_progress_erase(PwProgressLine *line);
