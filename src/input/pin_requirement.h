/* The requirement of one pin: PEP 508, less what no index can serve. */
#pragma once

#include "model/pin.h"

/* `text` has no options and no comment. A URL or a path fails, and is not quoted. */
PwPin *pw_pin_requirement_parse(const char *text, const char *place, GError **error);
/* The same, but `name @ URL` is a pin if the config, which may be NULL, allows its host. */
PwPin *pw_pin_requirement_parse_for(const char *text, const char *place, const PwConfig *mirror,
                                    GError **error);
/* Whether it is the name or the path of a wheel or an sdist. */
bool pw_pin_names_archive(const char *text);
/* Whether each "|" of the line stands in a marker's quotes, and so separates nothing. */
bool pw_pin_requirement_owns_bars(const char *line);
