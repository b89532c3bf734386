/* Text files as editors save them. */
#pragma once

#include "base/error.h"

/* The text with "\n" for every line end, a plain space for every odd one, and no BOM. Fails for
 * anything but UTF-8, at "`name`:LINE". */
char *pw_lines_clean(GBytes *content, const char *name, GError **error);
/* Cuts off the line at *rest, less the blanks at its end; NULL after the last one. */
char *pw_lines_next(char **rest);
