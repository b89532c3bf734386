/* The config's numbers, switches and words. Each takes any letter case. */
#pragma once

#include "model/config.h"

typedef struct {
    unsigned least, most;
    const char *zero; /* a word that stands for 0, or NULL */
} PwRange;

bool pw_value_number(const char *text, PwRange range, unsigned *number, GError **error);
bool pw_value_switch(const char *text, bool *on, GError **error);
/* "20M", "20 MB/s" or "25MiB", as bytes a second; "none" is 0. */
bool pw_value_rate(const char *text, gint64 *rate, GError **error);
/* "7d", "12 hours" or "2w", as seconds; "none" is 0. */
bool pw_value_duration(const char *text, gint64 *seconds, GError **error);
/* "all", a count of versions, or a duration. */
bool pw_value_keep(const char *text, PwKeep *keep, GError **error);
bool pw_value_cuda(const char *text, PwCuda *cuda, GError **error);
bool pw_value_accelerator(const char *text, PwAccelerator *accelerator, GError **error);

/* These have the shape of the converters in input/location.h. */
char *pw_value_text(const char *text, const char *directory, GError **error);
char *pw_value_stage(const char *text, const char *directory, GError **error);
char *pw_value_pattern(const char *text, const char *directory, GError **error);
