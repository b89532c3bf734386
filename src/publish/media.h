/* What a path in the tree is, and the headers that a bucket is to serve it with. */
#pragma once

#include <stdbool.h>

typedef enum {
    PW_PART_POOL,
    PW_PART_INSTALLER_PAGE,
    PW_PART_PEOPLE_PAGE,
    PW_PART_RECORD,
} PwPart;

typedef struct {
    const char *content_type, *cache_control;
} PwMedia;

PwPart pw_media_part(const char *path);
/* The same pointer for all paths of one kind. */
const PwMedia *pw_media_of(const char *path);
