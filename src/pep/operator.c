#include "pep/operator.h"

#include "pep/scan.h"

/* Longer spellings come before their prefixes. */
static const char *const texts[] = {"===", "==", "!=", "~=", "<=", ">=", "<", ">", "in", "not in"};

bool pw_operator_scan(const char **at, PwOperator *op)
{
    for (*op = PW_OP_IDENTICAL; *op < PW_OP_IN; (*op)++)
        if (pw_scan_text(at, texts[*op]))
            return true;
    return false;
}

const char *pw_operator_text(PwOperator op)
{
    return texts[op];
}
