/* Cuts what a reader has no use for out of JSON text, since parsing it is many times slower. */
#pragma once

#include <glib.h>

/* The text without white space, and with 0 as the value of each member, at any depth, whose name
 * is among `unused`. It checks nothing: what it keeps of bad JSON is for the parser to refuse. */
GString *pw_json_trim(const char *text, size_t size, const char *const *unused);
