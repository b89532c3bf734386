/* GPUs, the code that runs on them, and drivers, by config/gpus.txt. */
#pragma once

#include "base/error.h"

/* What one piece of GPU code was compiled for. */
typedef struct {
    guint16 number; /* 90 */
    char variant;   /* 'a' for that chip alone, 'f' for its family, else 0 */
    bool is_ptx;    /* the driver compiles it when it is first used */
} PwArchitecture;

#define PW_MAX_ARCHITECTURE 999

/* An empty set of PwArchitecture. It stays sorted, with machine code before PTX. */
GArray *pw_architectures_new(void);
void pw_architectures_add(GArray *set, PwArchitecture architecture);
void pw_architectures_add_all(GArray *set, const GArray *more);
/* "sm_80 sm_90a compute_90", as nvcc names them; "" for none. */
char *pw_architectures_text(const GArray *set);
/* Reads that back. `text` may be NULL. */
GArray *pw_architectures_parse(const char *text);
/* "8.0, 9.0a, 9.0+PTX", as people write them; NULL for none. */
char *pw_architectures_describe(const GArray *set);

/* From the weakest. */
typedef enum {
    PW_SUPPORT_NONE,
    PW_SUPPORT_JIT,
    PW_SUPPORT_NATIVE,
} PwGpuSupport;

PwGpuSupport pw_architectures_support(const GArray *set, unsigned chip);
const char *pw_gpu_support_text(PwGpuSupport support);

typedef struct {
    char *name;    /* as it was given */
    unsigned chip; /* its architecture's number */
} PwGpu;

/* An empty array of PwGpu. */
GPtrArray *pw_gpus_new(void);
/* Adds a list of names such as "H100", "NVIDIA A100-SXM4-80GB", "sm_90" and "9.0". */
bool pw_gpus_add(GPtrArray *gpus, const char *text, GError **error);
/* One PwGpu of each known architecture, oldest first. */
GPtrArray *pw_gpus_known(void);
/* A PwGpu for every known name, likewise. */
GPtrArray *pw_gpus_models(void);
/* The PwGpu to show when none is named. */
GPtrArray *pw_gpus_usual(void);
/* "H100 (sm_90)", or just "sm_90" if that is its name. */
char *pw_gpu_describe(const PwGpu *gpu);

bool pw_driver_check(const char *version, GError **error);
/* The lowest Linux driver for a CUDA major; NULL if it is unknown. */
const char *pw_driver_for_cuda(unsigned major);
/* A branch such as "525" stands for its latest release. `lowest` may be NULL. */
bool pw_driver_suffices(const char *driver, const char *lowest);
