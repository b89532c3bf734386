/* Wheels of a set that write different bytes to one path. */
#pragma once

#include "gate/wheel_set.h"

void pw_find_collisions(const PwWheelSet *set, PwFindings *findings);
