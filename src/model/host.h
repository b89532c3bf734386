/* What a Linux machine brings, by host-libraries.txt and base-symbols.txt. Nothing is
 * read from this machine, so every machine gives the same answers. Safe on any thread. */
#pragma once

#include <stdbool.h>

typedef enum {
    PW_HOST_BASE,      /* on every machine, and its symbols are known */
    PW_HOST_MANYLINUX, /* a manylinux wheel may rely on it */
    PW_HOST_SYSTEM,    /* often installed beside the wheels, as MPI is */
    PW_HOST_OTHER,
} PwHostKind;

PwHostKind pw_host_kind(const char *soname);
/* Whether Python or a base library defines the symbol. */
bool pw_host_base_defines(const char *symbol);
/* Whether it is known how the symbols of that library are named, as the driver's are. */
bool pw_host_knows_symbols(const char *soname);
/* Whether the symbol is named that way. */
bool pw_host_may_define(const char *soname, const char *symbol);
/* Whether libraries commonly use the symbol without listing any library for it. */
bool pw_host_is_left_to_program(const char *symbol);
