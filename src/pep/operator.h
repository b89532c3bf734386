/* The comparisons that specifiers and markers share. */
#pragma once

#include <stdbool.h>

typedef enum {
    PW_OP_IDENTICAL,
    PW_OP_EQUAL,
    PW_OP_UNEQUAL,
    PW_OP_COMPATIBLE,
    PW_OP_AT_MOST,
    PW_OP_AT_LEAST,
    PW_OP_BELOW,
    PW_OP_ABOVE,
    PW_OP_IN, /* this and the next are words, and for markers alone */
    PW_OP_NOT_IN,
} PwOperator;

/* Steps over an operator that is no word, if one comes next. */
bool pw_operator_scan(const char **at, PwOperator *op);
const char *pw_operator_text(PwOperator op);
