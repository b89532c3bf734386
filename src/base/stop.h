/* SIGINT and SIGTERM ask the run to stop at its next safe point. The same signal again kills it. */
#pragma once

#include "base/error.h"

void pw_stop_catch_signals(void);
/* Safe on any thread. */
bool pw_stop_requested(void);
/* Fails with PW_ERROR_STOPPED once a stop is requested. */
bool pw_stop_check(GError **error);
