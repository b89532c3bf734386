/* The headers of NVIDIA's GPU code. NVIDIA does not document them, and no open library reads them.
 */
#pragma once

#include "inspect/bytes.h"
#include "model/gpu.h"

#define PW_MAX_GPU_CODE_ENTRIES 1000000

/* One cubin, or one piece of PTX. */
typedef struct {
    guint64 offset, size;
    PwArchitecture architecture;
    unsigned cuda; /* the CUDA major that wrote the PTX, else 0 */
} PwGpuCode;

/* A PwGpuCode for each entry of each container in the file, wherever it lies: the caller learns
 * only later where the sections are. What does not look like a container is passed over. */
GArray *pw_fatbin_scan(const PwByteSource *source, GError **error);
