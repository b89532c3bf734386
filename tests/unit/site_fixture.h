/* A temporary root and small indexes, for the tests of src/site. */
#pragma once

#include "model/index.h"

typedef struct {
    char *root;
} Site;

void site_add_test(const char *path, void (*test)(Site *site));

/* A published wheel. `requirement` is one requirement, or NULL. */
PwEntry *site_wheel(const char *filename, const char *requirement);
/* Each of the NULL-terminated arguments is "FILENAME" or "FILENAME REQUIREMENT". */
PwIndex *site_index(const char *name, ...) G_GNUC_NULL_TERMINATED;

/* Paths are below the root. */
char *site_read(const Site *site, const char *path);
void site_write(const Site *site, const char *path, const char *text);
void site_remove(const Site *site, const char *path);
bool site_has(const Site *site, const char *path);
bool site_says(const Site *site, const char *path, const char *text);
