/* The syntax of the config: sections, keys, lists, quotes and comments. No key means anything here.
 * A message starts with "FILE:LINE: ", and never quotes a value, which may hold a password. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *file;
    unsigned line;
} PwIniPlace;

typedef struct {
    PwIniPlace place;
    char *text;
} PwIniText;

typedef struct {
    PwIniPlace place;
    char *key;     /* in lower case */
    GArray *lines; /* PwIniText: the value and the lines that continue it, but no empty one */
} PwIniEntry;

typedef struct {
    PwIniPlace place;
    char *kind;         /* "index" of [index nightly], in lower case */
    char *name;         /* "nightly", or NULL */
    GPtrArray *entries; /* PwIniEntry, in order; no key comes twice */
    GHashTable *by_key;
} PwIniSection;

/* The PwIniSections in order; no title comes twice. They point to `file`. */
GPtrArray *pw_ini_parse(GBytes *content, const char *file, GError **error);
/* NULL if the section, which may be NULL, has no such key. */
const PwIniEntry *pw_ini_find(const PwIniSection *section, const char *key);

/* The value of a key that takes one, without quotes around it. Fails if it is empty. */
char *pw_ini_value(const PwIniEntry *entry, GError **error);
/* The PwIniTexts between commas and spaces, without quotes around them. */
GArray *pw_ini_items(const PwIniEntry *entry, GError **error);
/* For items that cannot hold a space or a quote, so that quotes may also enclose the whole list. */
GArray *pw_ini_words(const PwIniEntry *entry);

bool pw_ini_fail(GError **error, PwIniPlace place, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Puts the place before an error that is already set. */
bool pw_ini_fail_at(GError **error, PwIniPlace place);
