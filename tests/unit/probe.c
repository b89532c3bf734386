/* Lets the pytest files ask the parsers. Each line of input is a JSON array, a question's name and
 * its arguments, and gets one line of JSON: the answer, or {"error": MESSAGE}. */
#include "probe.h"

#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    Question *ask;
} questions[] = {
    {"version", ask_version}, {"compare", ask_compare},         {"specifier", ask_specifier},
    {"marker", ask_marker},   {"requirement", ask_requirement}, {"filename", ask_filename},
    {"tags", ask_tags},       {"environment", ask_environment}, {"config", ask_config},
    {"pins", ask_pins},
};

const char *argument(const json_t *question, size_t position)
{
    return json_string_value(json_array_get(question, position));
}

json_t *strings(char *const *texts)
{
    json_t *array = json_array();
    for (; texts && *texts; texts++)
        json_array_append_new(array, json_string(*texts));
    return array;
}

static json_t *answer(const json_t *question)
{
    for (size_t i = 0; i < G_N_ELEMENTS(questions); i++) {
        if (g_strcmp0(questions[i].name, argument(question, 0)) != 0)
            continue;
        g_autoptr(GError) error = NULL;
        json_t *result = questions[i].ask(question, &error);
        return result ? result : json_pack("{ss}", "error", error->message);
    }
    g_error("unknown question");
}

int main(void)
{
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
        json_t *question = json_loads(line, 0, NULL);
        json_t *result = answer(question);
        json_dumpf(result, stdout, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        putchar('\n');
        json_decref(result);
        json_decref(question);
    }
    free(line);
    return 0;
}
