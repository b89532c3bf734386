/* The text of a pin list, below the level of requirements and options. */
#pragma once

#include "base/error.h"

/* A line with those that "\" joins to it. */
typedef struct {
    char *rest;      /* of the file */
    unsigned next;   /* the number of the line at `rest` */
    unsigned number; /* of the first of the joined lines */
    GString *text;
    GArray *joints; /* size_t: where each further line starts in `text` */
} PwPinCursor;

/* Cuts up `text`, which is from pw_lines_clean, as it goes. */
PwPinCursor pw_pin_cursor_start(char *text);
void pw_pin_cursor_clear(PwPinCursor *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwPinCursor, pw_pin_cursor_clear)
bool pw_pin_cursor_next(PwPinCursor *cursor);
/* The number of the line that `position`, in cursor->text, came from. */
unsigned pw_pin_cursor_line(const PwPinCursor *cursor, const char *position);

/* The "#" that starts the comment, or NULL. */
char *pw_pin_text_comment(char *line);
/* Takes off blanks, and the quotes of a pin that was copied from a script. Nothing moves. */
char *pw_pin_text_trim(char *text);
/* Where the options start: at the first word with a "-" in front, else at the end. */
char *pw_pin_text_options(char *text);
/* Fills in each ${NAME} that the environment has. NULL if that adds more than *room bytes. */
char *pw_pin_text_expand(const char *text, size_t *room);
/* With "****" for the credentials of each URL. */
char *pw_pin_text_redact(const char *text);
