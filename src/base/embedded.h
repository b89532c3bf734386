/* Text files that the build compiles into the program. */
#pragma once

typedef struct {
    const char *path; /* as in the source tree: "www/style.css" */
    const char *text;
} PwEmbedded;

/* Ends with a NULL path. */
extern const PwEmbedded pw_embedded_files[];

/* NULL if no such file is compiled in. */
const char *pw_embedded_text(const char *path);
