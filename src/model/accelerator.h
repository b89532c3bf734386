/* What a wheel was built for, and whether that suits an index. */
#pragma once

#include "pep/filename.h"

typedef enum {
    PW_ACCELERATOR_NONE, /* nothing says */
    PW_ACCELERATOR_CUDA,
    PW_ACCELERATOR_ROCM,
    PW_ACCELERATOR_XPU,
    PW_ACCELERATOR_CPU,
} PwAcceleratorKind;

/* Starts as zeros. */
typedef struct {
    PwAcceleratorKind kind;
    unsigned major; /* 0 if it is not stated */
    unsigned minor;
    bool has_minor;
} PwAccelerator;

/* All of `text` is one label: "cu130", "cuda12x", "rocm6.4", "xpu" or "cpu", in any case. */
bool pw_accelerator_parse(const char *text, PwAccelerator *accelerator);
/* By the end of the name. */
PwAccelerator pw_accelerator_of_index(const char *name);
/* By the first of these that says: its version's label, its project's name, and the folders of
 * `url`, which may be NULL. A few projects have CUDA's own version numbers. */
PwAccelerator pw_accelerator_of_file(const PwFilename *name, const char *url);
/* Whether the project's version is that of its CUDA. */
bool pw_accelerator_is_in_version(const char *project);
bool pw_accelerator_equal(PwAccelerator a, PwAccelerator b);

/* False for another kind, another major or a later minor than the index's. */
bool pw_accelerator_suits(PwAccelerator build, PwAccelerator index);
/* Among builds of one version the highest is best: the index's own, then the earlier ones of its
 * major, then one with no label. Of those that do not suit, its own kind, then CPU. */
unsigned pw_accelerator_rank(PwAccelerator build, PwAccelerator index);
/* "CUDA 12.8", "ROCm" or "CPU". */
char *pw_accelerator_text(PwAccelerator accelerator);

/* The name that all builds of a library share: "jax-plugin" for "jax-cuda12-plugin". */
char *pw_accelerator_library(const char *project);
/* A project's name or an extra, with that CUDA in place of the one that it names. */
char *pw_accelerator_port_name(const char *name, PwAccelerator cuda);
/* The same for each label in the text of a specifier, whatever its kind. */
char *pw_accelerator_port_labels(const char *specifier, PwAccelerator cuda);
