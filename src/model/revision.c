#include "model/revision.h"

#include "base/array.h"

PwRevision *pw_revision_new(gint64 number)
{
    PwRevision *revision = g_new(PwRevision, 1);
    *revision = (PwRevision){number, g_ptr_array_new_with_free_func(g_free)};
    return revision;
}

void pw_revision_free(PwRevision *revision)
{
    g_ptr_array_unref(revision->tokens);
    g_free(revision);
}

const char *pw_revision_token(const PwRevision *revision)
{
    return revision ? g_ptr_array_index(revision->tokens, 0) : NULL;
}

PwRevision *pw_revision_copy(const PwRevision *revision)
{
    if (!revision)
        return NULL;
    PwRevision *copy = pw_revision_new(revision->number);
    PW_FOREACH(const char, token, revision->tokens)
        g_ptr_array_add(copy->tokens, g_strdup(token));
    return copy;
}

json_t *pw_revision_to_json(const PwRevision *revision)
{
    if (!revision)
        return json_null();
    json_t *tokens = json_array();
    PW_FOREACH(const char, token, revision->tokens)
        json_array_append_new(tokens, pw_json_text(token));
    return json_pack("{sIso}", "number", (json_int_t)revision->number, "tokens", tokens);
}

PwRevision *pw_revision_from_json(const json_t *object)
{
    const json_t *tokens = json_object_get(object, "tokens");
    g_autoptr(PwRevision) revision =
        pw_revision_new(json_integer_value(json_object_get(object, "number")));
    for (size_t i = 0; i < json_array_size(tokens); i++) {
        const char *token = json_string_value(json_array_get(tokens, i));
        if (!token)
            return NULL;
        g_ptr_array_add(revision->tokens, g_strdup(token));
    }
    bool is_valid = revision->number > 0 && revision->number < G_MAXINT && revision->tokens->len;
    return is_valid ? g_steal_pointer(&revision) : NULL;
}
