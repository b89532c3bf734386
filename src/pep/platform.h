/* The platform half of pep/tags.h, for this folder alone. */
#pragma once

#include "pep/tags.h"

/* Whether wheels with this one platform tag, such as "manylinux2014_x86_64", run there. */
bool pw_platform_takes(const PwPlatform *platform, const char *tag, size_t length);
/* The version of glibc, musl or macOS that such a tag names, as PwTagFit has it. */
unsigned pw_platform_tag_system(const char *tag, size_t length);
