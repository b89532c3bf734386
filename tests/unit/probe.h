/* The questions that probe.c answers. */
#pragma once

#include "base/error.h"

#include <jansson.h>

typedef json_t *Question(const json_t *question, GError **error);

/* The first one is at 1. */
const char *argument(const json_t *question, size_t position);
/* An array of the NULL-terminated `texts`; empty for NULL. */
json_t *strings(char *const *texts);

Question ask_version, ask_compare, ask_specifier, ask_marker, ask_requirement, ask_filename;
Question ask_tags, ask_environment, ask_config, ask_pins;
