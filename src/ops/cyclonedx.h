#pragma once

#include "ops/export.h"

/* A bill of materials in CycloneDX's JSON, with every release of the export. */
bool pw_export_cyclonedx(const PwExport *export, GString *out, GError **error);
