/* Has wheels read on other threads, stores their facts, and hands them to the gate. */
#pragma once

#include "db/db.h"
#include "gate/wheel_set.h"
#include "pool/pool.h"

typedef struct PwInspector PwInspector;

/* Unless it `stores`, what it reads lasts only as long as it does. `is_used` is false if no index
 * has `inspect`. */
PwInspector *pw_inspector_new(PwDb *db, PwPool *pool, bool stores, bool is_used,
                              const PwEvents *events);
void pw_inspector_free(PwInspector *inspector);

/* Has the wheel read as soon as its download ends, while the others still arrive. */
void pw_inspector_expect(PwInspector *inspector, const PwFilename *name);
/* Reads those wheels among `files` that have no facts yet and that `pool` has, staged or stored.
 * One that cannot be read stays without facts. */
bool pw_inspector_read(PwInspector *inspector, const PwPool *pool, const PwFileArray *files,
                       GError **error);
bool pw_inspector_has_facts(PwInspector *inspector, PwFile *file);
PwFactsSource pw_inspector_source(PwInspector *inspector);
