/* An index, or what one of its pin lists installs, as a file for other tools. */
#pragma once

#include "mirror/mirror.h"

typedef struct {
    PwMirror *mirror;
    const PwIndexConfig *config;
    PwIndex *files;        /* all of the index's, or those that `list` gets */
    const PwPinList *list; /* or NULL */
    GPtrArray *lists;      /* owns `list` */
} PwExport;

/* `pins` is NULL, or the path of one of the index's lists, from the working folder or from the
 * config's. A pin of it that the index cannot meet is an error among the mirror's problems. */
PwExport *pw_export_new(PwMirror *mirror, const PwIndex *index, const char *pins, GError **error);
void pw_export_free(PwExport *export);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwExport, pw_export_free)

/* With no `public_url`, it is relative to the mirror's root. */
char *pw_export_file_url(const PwExport *export, PwFile *file);

/* These have one version of each project for each target: what the pins get, else the newest. */

/* Fit for `pip install --require-hashes`. */
bool pw_export_requirements(const PwExport *export, GString *out, GError **error);
/* A PEP 751 lock with the mirror's URLs. Fails without `public_url`. */
bool pw_export_pylock(const PwExport *export, GString *out, GError **error);
