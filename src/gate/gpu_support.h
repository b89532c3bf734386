/* Whether the pinned and added wheels of a set run on given GPUs and a given driver. */
#pragma once

#include "gate/wheel_set.h"

bool pw_set_wheel_has_gpu_code(const PwSetWheel *wheel);
/* The filenames of its libraries that do worse on the chip than the wheel as a whole. */
GPtrArray *pw_set_wheel_weaker_libraries(const PwSetWheel *wheel, unsigned chip);
/* The lowest driver for the set, or NULL if it has no use for one. */
const char *pw_wheel_set_driver(const PwWheelSet *set);

/* `gpus` are PwGpu. */
void pw_find_unsupported_gpus(const PwWheelSet *set, const GPtrArray *gpus, PwFindings *findings);
void pw_find_old_driver(const PwWheelSet *set, const char *driver, PwFindings *findings);
/* The message if the newer wheel runs on fewer of the known GPUs; else NULL. */
char *pw_describe_dropped_gpus(const PwFilename *older, const PwWheelFacts *older_facts,
                               const PwFilename *newer, const PwWheelFacts *newer_facts);
