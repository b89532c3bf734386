#include "resolve/target_eval.h"

typedef struct {
    PwTargetSet yes, undefined;
} Answer;

/* One of the three is set. */
typedef struct {
    const char *tags;
    const char *requires_python;
    const PwMarker *marker;
    const char *extra;
} Question;

typedef struct {
    PwTargetSet targets;
    void *value;
    GDestroyNotify free_value;
} Result;

static void clear_result(void *data)
{
    const Result *result = data;
    result->free_value(result->value);
}

static GHashTable *new_table(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

PwTargetEval *pw_target_eval_new(const PwTargets *targets)
{
    PwTargetEval *eval = g_new0(PwTargetEval, 1);
    eval->targets = targets;
    eval->changes_at[0] = pw_targets_all(targets);
    eval->answers = new_table((GDestroyNotify)g_hash_table_unref);
    eval->results = new_table((GDestroyNotify)g_array_unref);
    return eval;
}

void pw_target_eval_free(PwTargetEval *eval)
{
    g_hash_table_unref(eval->answers);
    g_hash_table_unref(eval->results);
    g_free(eval);
}

void pw_target_eval_focus(PwTargetEval *eval, PwTargetSet targets, unsigned patch)
{
    if (patch != eval->patch) {
        g_hash_table_remove_all(eval->answers);
        g_hash_table_remove_all(eval->results);
    }
    eval->patch = patch;
    eval->alike = targets;
    eval->focus = pw_target_set_first(targets);
}

static PwMarkerResult python_fits(const PwSpecifier *specifier, const PwEnvironment *environment)
{
    g_autoptr(PwVersion) python = pw_version_parse(environment->python_full_version, NULL);
    return pw_specifier_contains(specifier, python) ? PW_MARKER_TRUE : PW_MARKER_FALSE;
}

static Answer answer_at(const PwTargets *targets, const Question *question, unsigned patch)
{
    if (question->tags)
        return (Answer){.yes = pw_targets_for_tags(targets, question->tags)};
    g_autoptr(PwSpecifier) specifier =
        question->marker ? NULL : pw_specifier_parse_lenient(question->requires_python);
    Answer answer = {0};
    for (unsigned i = 0; i < pw_targets_count(targets); i++) {
        PwEnvironment environment = pw_platform_environment(pw_targets_platform(targets, i),
                                                            pw_targets_python(targets, i), patch);
        PwMarkerResult result =
            question->marker ? pw_marker_evaluate(question->marker, &environment, question->extra)
                             : python_fits(specifier, &environment);
        if (result != PW_MARKER_FALSE)
            pw_target_set_add(result == PW_MARKER_TRUE ? &answer.yes : &answer.undefined, i);
    }
    return answer;
}

static void note_change_at(PwTargetEval *eval, const Question *question, guint64 patch)
{
    if (patch <= eval->patch || patch >= PW_PATCH_LIMIT)
        return;
    PwTargetSet now = answer_at(eval->targets, question, (unsigned)patch).yes;
    PwTargetSet before = answer_at(eval->targets, question, (unsigned)patch - 1).yes;
    PwTargetSet changed =
        pw_target_set_union(pw_target_set_minus(now, before), pw_target_set_minus(before, now));
    eval->changes_at[patch] = pw_target_set_union(eval->changes_at[patch], changed);
}

/* An answer can change only at or just after a patch number that the text has, or implies as 0. */
static void note_changes(PwTargetEval *eval, const Question *question, const char *text)
{
    bool tried[PW_PATCH_LIMIT] = {false};
    note_change_at(eval, question, 1);
    for (const char *dot = strchr(text, '.'); dot; dot = strchr(dot + 1, '.')) {
        const char *next = dot + 1 + strspn(dot + 1, "0123456789");
        guint64 patch = *next == '.' ? g_ascii_strtoull(next + 1, NULL, 10) : 0;
        if (patch > 0 && patch < PW_PATCH_LIMIT && !tried[patch]) {
            tried[patch] = true;
            note_change_at(eval, question, patch);
            note_change_at(eval, question, patch + 1);
        }
    }
}

static bool holds(PwTargetEval *eval, PwTargetSet set)
{
    bool yes = pw_target_set_has(set, eval->focus);
    eval->alike =
        yes ? pw_target_set_intersect(eval->alike, set) : pw_target_set_minus(eval->alike, set);
    return yes;
}

static PwMarkerResult ask(PwTargetEval *eval, const Question *question, const char *kind,
                          const char *text)
{
    GHashTable *answers = g_hash_table_lookup(eval->answers, kind);
    if (!answers) {
        answers = new_table(g_free);
        g_hash_table_insert(eval->answers, g_strdup(kind), answers);
    }
    Answer *answer = g_hash_table_lookup(answers, text);
    if (!answer) {
        answer = g_new(Answer, 1);
        *answer = answer_at(eval->targets, question, eval->patch);
        g_hash_table_insert(answers, g_strdup(text), answer);
        if (question->requires_python || (question->marker && strstr(text, "_version")))
            note_changes(eval, question, text);
    }
    if (holds(eval, answer->undefined))
        return PW_MARKER_UNDEFINED;
    return holds(eval, answer->yes) ? PW_MARKER_TRUE : PW_MARKER_FALSE;
}

bool pw_target_eval_tags_fit(PwTargetEval *eval, PwFile *file)
{
    Question question = {.tags = file->name->tags};
    return !question.tags || ask(eval, &question, ":tags", question.tags) == PW_MARKER_TRUE;
}

const char *pw_target_eval_python_misfit(PwTargetEval *eval, PwFile *file)
{
    /* pip holds a file to both what the page and what its metadata say. */
    const char *texts[] = {file->requires_python,
                           file->metadata ? file->metadata->requires_python : NULL};
    for (unsigned i = 0; i < G_N_ELEMENTS(texts); i++) {
        Question question = {.requires_python = texts[i]};
        if (texts[i] && ask(eval, &question, ":python", texts[i]) != PW_MARKER_TRUE)
            return texts[i];
    }
    return NULL;
}

PwMarkerResult pw_target_eval_marker(PwTargetEval *eval, const PwMarker *marker, const char *extra)
{
    Question question = {.marker = marker, .extra = extra};
    return marker ? ask(eval, &question, extra, pw_marker_text(marker)) : PW_MARKER_TRUE;
}

PwMarkerResult pw_target_eval_requirement(PwTargetEval *eval, const PwRequirement *requirement,
                                          const char *extra)
{
    if (*extra && !(requirement->marker && pw_marker_mentions_extra(requirement->marker)))
        return PW_MARKER_FALSE;
    return pw_target_eval_marker(eval, requirement->marker, extra);
}

PwTargetSet pw_target_eval_start_result(PwTargetEval *eval)
{
    PwTargetSet alike = eval->alike;
    eval->alike = pw_targets_all(eval->targets);
    return alike;
}

void pw_target_eval_keep_result(PwTargetEval *eval, PwTargetSet started, const char *key,
                                void *value, GDestroyNotify free_value)
{
    Result result = {eval->alike, value, free_value};
    eval->alike = pw_target_set_intersect(eval->alike, started);
    if (!value)
        return;
    GArray *results = g_hash_table_lookup(eval->results, key);
    if (!results) {
        results = g_array_new(false, false, sizeof result);
        g_array_set_clear_func(results, clear_result);
        g_hash_table_insert(eval->results, g_strdup(key), results);
    }
    g_array_append_val(results, result);
}

void *pw_target_eval_recall(PwTargetEval *eval, const char *key)
{
    const GArray *results = g_hash_table_lookup(eval->results, key);
    for (unsigned i = 0; results && i < results->len; i++) {
        const Result *result = &g_array_index(results, Result, i);
        if (pw_target_set_has(result->targets, eval->focus)) {
            eval->alike = pw_target_set_intersect(eval->alike, result->targets);
            return result->value;
        }
    }
    return NULL;
}

bool pw_target_eval_is_among(PwTargetEval *eval, PwTargetSet set)
{
    return holds(eval, set);
}

bool pw_target_eval_runs(PwTargetEval *eval, PwFile *file)
{
    return pw_target_eval_tags_fit(eval, file) && !pw_target_eval_python_misfit(eval, file);
}

PwTargetSet pw_target_eval_where_runs(PwTargetEval *eval, PwFile *file)
{
    PwTargetSet set = PW_NO_TARGETS;
    PW_FOREACH_TARGET_GROUP(eval, pw_targets_all(eval->targets), PW_LATEST_PATCH)
        if (pw_target_eval_runs(eval, file))
            set = pw_target_set_union(set, eval->alike);
    return set;
}
