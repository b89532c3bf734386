/* Text for people. */
#pragma once

#include "base/error.h"

/* The size of the byte order mark of UTF-8 that the text starts with, or 0. */
size_t pw_text_bom_size(const char *text, size_t size);
/* Whether it is all printable ASCII. */
bool pw_text_is_plain(const char *text);
/* Valid UTF-8 in which every control or direction character but the newline is an escape. */
char *pw_text_printable(const char *text);
/* The one of `known` (NULL-terminated) that is fewest edits from `word`; NULL if there is none. */
const char *pw_text_nearest(const char *word, const char *const *known);
/* One of `known` that `word` may be a slip for, or a part of; else NULL. */
const char *pw_text_near(const char *word, const char *const *known);
/* "\nnearest: WORD" to end a message with, or "" if none is near. */
char *pw_text_nearest_line(const char *word, const char *const *known);
/* Likewise "; the nearest is 'WORD'". */
char *pw_text_nearest_clause(const char *word, const char *const *known);
/* "a, b, c", or "a, b and 7 more" past `most` items. */
char *pw_text_list(const GPtrArray *items, unsigned most);
/* "1.9 GB", with a plain space. */
char *pw_text_size(gint64 bytes);
/* "s" unless `count` is 1. */
const char *pw_text_plural(gint64 count);
/* Sorts an array of strings by their bytes. */
void pw_text_sort(GPtrArray *strings);
/* Takes the array and its strings, and gives them sorted, unique and NULL-terminated. */
char **pw_text_sorted_set(GPtrArray *strings);
/* A table's string keys, sorted. They stay the table's. */
GPtrArray *pw_text_sorted_keys(GHashTable *table);
/* Frees *slot and stores a copy of `text`, which may be NULL. */
void pw_text_set(char **slot, const char *text);
