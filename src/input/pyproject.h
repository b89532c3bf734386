/* The requirements of a pyproject.toml, which are resolved like those of any pin list. */
#pragma once

#include "input/document.h"

void pw_pyproject_read(PwDocument *document);
