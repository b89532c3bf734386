#include "base/events.h"

void pw_events_progress(const PwEvents *events, const PwProgress *progress)
{
    if (events)
        events->progress(progress, events->data);
}

void pw_events_note(const PwEvents *events, const char *format, ...)
{
    if (!events)
        return;
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    events->note(text, events->data);
}
