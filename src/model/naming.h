/* How NVIDIA names projects and releases. */
#pragma once

#include "pep/filename.h"

/* From this CUDA on, most projects have no suffix. */
#define PW_FIRST_CUDA_WITHOUT_SUFFIX 13

/* 13 for "nvidia-nccl-cu13"; 0 if the name has no such suffix. */
unsigned pw_naming_cuda_major(const char *project);
/* The name without that suffix. */
char *pw_naming_library(const char *project);
/* The name with that CUDA's suffix in place of any that it has. */
char *pw_naming_with_suffix(const char *project, unsigned cuda_major);
bool pw_naming_is_nvidia(const char *project);
/* An nvidia-* release of version 0.0.1 or lower only reserves its name. */
bool pw_naming_is_placeholder(const PwFilename *name);

/* The end of the project's chain in [renames], or NULL. `renames` may be NULL. */
const char *pw_naming_configured(GHashTable *renames, const char *project);
/* The name that a project may go by instead, in an index of that CUDA (0 for none); or NULL. */
char *pw_naming_other_name(GHashTable *renames, unsigned cuda_major, const char *project);
