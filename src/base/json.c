#include "base/json.h"

json_t *pw_json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

const char *pw_json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}
