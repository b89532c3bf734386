/* Reads the config file. Every failure is PW_ERROR_USAGE, with the file and the line. */
#pragma once

#include "model/config.h"

/* With a NULL `path`: $PINWHEEL_CONFIG, ./pinwheel.conf, SYSCONFDIR/pinwheel/pinwheel.conf. */
PwConfig *pw_config_read(const char *path, GError **error);
/* For --upstream. A folder is relative to the working directory. */
bool pw_config_set_upstream(PwConfig *config, const char *upstream, GError **error);

#define PW_CONFIG_MAX_SIZE (1024 * 1024)

/* What pw_config_read makes of the bytes of the file at `path`. It opens no file. */
PwConfig *pw_config_parse(GBytes *content, const char *path, GError **error);
