/* The Prometheus textfile. */
#pragma once

#include "model/status.h"

bool pw_metrics_write(const char *path, const PwStatus *status, GError **error);
