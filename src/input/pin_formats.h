/* The kinds of file that `pins` may name beside requirements files, and those that it may not. */
#pragma once

#include "input/document.h"

typedef struct PwPinFormat PwPinFormat;

/* By the file's name; NULL for a requirements file. */
const PwPinFormat *pw_pin_format_of(const char *path);
/* The tool whose lock it is, or NULL. */
const char *pw_pin_format_lock_tool(const PwPinFormat *format);
/* Fills the document's list from `text`. On failure, the list has no pins and no problems. */
bool pw_pin_format_read(const PwPinFormat *format, PwDocument *document, const char *text,
                        GError **error);

/* `name` is for the message, and `text` is from pw_lines_clean. */

/* Fails at the first marker of a merge conflict. */
bool pw_pin_format_check_merged(const char *name, const char *text, GError **error);
/* Fails for what is plainly no requirements file, with its kind and how to convert it. */
bool pw_pin_format_check_requirements(const char *name, const char *text, GError **error);
