/* The options of pip's requirements format. No message here quotes an option's URL. */
#pragma once

#include "base/error.h"

typedef enum {
    PW_PIN_OPTION_REQUIREMENT,
    PW_PIN_OPTION_CONSTRAINT,
    PW_PIN_OPTION_HASH,
    PW_PIN_OPTION_PRE,
    PW_PIN_OPTION_EDITABLE,
    PW_PIN_OPTION_SOURCE, /* --index-url and its kin */
    PW_PIN_OPTION_INSTALLER,
} PwPinOptionKind;

typedef struct {
    PwPinOptionKind kind;
    const char *name; /* the long one, in full */
    char *value;      /* or NULL; a hash is checked, and in lower case */
} PwPinOption;

/* The PwPinOptions in `text`, which may be empty. */
GArray *pw_pin_options_parse(const char *text, GError **error);
/* Whether it is "ALGORITHM:HEX" in lower case, with an algorithm that a lock may have. */
bool pw_pin_hash_is_valid(const char *hash);
