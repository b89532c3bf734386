/* Rewrites an index's pin lists for another CUDA, and tries them against upstream. */
#pragma once

#include "mirror/planning.h"

typedef struct {
    PwIndexConfig config; /* the index's, but for its name and CUDA */
    PwIndex *empty;
    PwPlanning *planning; /* it has the new lists, and says which targets can have them */
} PwPort;

void pw_port_clear(PwPort *port);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwPort, pw_port_clear)

bool pw_port(PwMirror *mirror, const PwIndexConfig *index, PwCuda cuda, PwPort *port,
             GError **error);
