/* Which files each pin of a plan brings, so that a pin can be refused after the search. */
#pragma once

#include "model/index.h"

/* One requirement as it was met: the files of a release, and what they need in turn. */
typedef struct PwPlanNode PwPlanNode;
struct PwPlanNode {
    GPtrArray *filenames; /* PwFilename */
    GPtrArray *children;  /* PwPlanNode, or NULL */
};

PwPlanNode *pw_plan_node_new(void);
void pw_plan_node_free(PwPlanNode *node);
void pw_plan_node_add_child(PwPlanNode *node, const PwPlanNode *child);

/* Of `nodes`, the set of those that lead to one of `filenames`, a set of texts. */
GHashTable *pw_plan_nodes_reaching(const GPtrArray *nodes, GHashTable *filenames);
/* The entries of `index` that `roots` (PwPlanNode) lead to. */
PwIndex *pw_plan_nodes_entries(const GPtrArray *roots, const PwIndex *index);
