#include "site/view.h"

#include "base/text.h"
#include "site/markup.h"
#include "site/redact.h"

#define MOST_PROBLEMS 25

void pw_view_set(json_t *view, const char *key, const char *text)
{
    json_object_set_new_nocheck(view, key, text ? json_string_nocheck(text) : json_null());
}

void pw_view_take(json_t *view, const char *key, char *text)
{
    pw_view_set(view, key, text);
    g_free(text);
}

void pw_view_set_number(json_t *view, const char *key, gint64 number)
{
    json_object_set_new_nocheck(view, key, json_integer(number));
}

void pw_view_set_count(json_t *view, const char *key, unsigned count, const char *noun)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u", count);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    g_string_append_printf(text, " %s%s", noun, pw_text_plural(count));
    pw_view_take(view, key, g_string_free(text, false));
}

json_t *pw_view_append(json_t *view, const char *key)
{
    if (!json_object_get(view, key))
        json_object_set_new_nocheck(view, key, json_array());
    json_t *item = json_object();
    json_array_append_new(json_object_get(view, key), item);
    return item;
}

json_t *pw_view_time(const char *time)
{
    if (!time || strlen(time) < strlen("2026-01-31T12:00"))
        return json_null();
    json_t *view = json_object();
    pw_view_set(view, "iso", time);
    pw_view_take(view, "text", g_strdup_printf("%.10s %.5s UTC", time, time + 11));
    return view;
}

static bool follows(const PwPython *a, const PwPython *b)
{
    return a->major == b->major && a->minor + 1 == b->minor && a->free_threaded == b->free_threaded;
}

char *pw_view_pythons(const PwTargets *targets, unsigned platform, PwTargetSet set)
{
    const PwPython *pythons = &g_array_index(targets->pythons, PwPython, 0);
    unsigned count = targets->pythons->len;
    GString *text = g_string_new(NULL);
    unsigned start = platform * count;
    for (unsigned i = 0; i < count; i++) {
        if (!pw_target_set_has(set, start + i))
            continue;
        unsigned first = i;
        while (i + 1 < count && pw_target_set_has(set, start + i + 1) &&
               follows(&pythons[i], &pythons[i + 1]))
            i++;
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", pythons[first].text);
        if (i > first)
            g_string_append_printf(text, "–%s", pythons[i].text);
    }
    return g_string_free(text, false);
}

static void add_problem(json_t *view, const PwProblem *problem)
{
    g_autofree char *message = pw_redact(problem->message);
    g_auto(GStrv) parts = g_strsplit(message, "\n", 2);
    json_t *item = pw_view_append(view, "items");
    pw_view_set(item, "severity", pw_severity_text(problem->severity));
    pw_view_set(item, "code", pw_problem_code_name(problem->code));
    pw_view_set(item, "message", parts[0]);
    pw_view_set(item, "details", parts[0] ? parts[1] : NULL);
}

json_t *pw_view_problems(const PwProblems *problems)
{
    if (problems->len == 0)
        return json_null();
    json_t *view = json_object();
    unsigned shown = 0;
    for (int severity = PW_SEVERITY_ERROR; severity >= PW_SEVERITY_WARNING; severity--)
        for (unsigned i = 0; i < problems->len && shown < MOST_PROBLEMS; i++) {
            const PwProblem *problem = problems->pdata[i];
            if ((int)problem->severity == severity) {
                add_problem(view, problem);
                shown++;
            }
        }
    pw_view_set_number(view, "more", problems->len - shown);
    return view;
}
