/* Messages are written for the admin. The pages for people are public, so they get less. */
#pragma once

#include <glib.h>

/* Printable text in which a URL is cut to its host, and a local path to its file's name.
 * Only the first 2,000 bytes are kept. */
char *pw_redact(const char *text);
