/* How NVIDIA names projects and releases. */
#pragma once

#include "model/file.h"

/* 13 for "nvidia-nccl-cu13"; 0 if the name has no such suffix. */
unsigned pw_naming_cuda_major(const char *project);
/* The name without that suffix. */
char *pw_naming_library(const char *project);
/* The name with that CUDA's suffix in place of any that it has. */
char *pw_naming_with_suffix(const char *project, unsigned cuda_major);
bool pw_naming_is_nvidia(const char *project);
/* An nvidia-* release of version 0.0.1 or lower only reserves its name. */
bool pw_naming_is_placeholder(const PwFilename *name);
