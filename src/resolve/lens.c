#include "resolve/lens.h"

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

PwLens *pw_lens_new(const PwTargets *targets)
{
    PwLens *lens = g_new0(PwLens, 1);
    lens->targets = targets;
    lens->changes_at[0] = pw_targets_all(targets);
    lens->answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return lens;
}

void pw_lens_free(PwLens *lens)
{
    g_hash_table_unref(lens->answers);
    g_free(lens);
}

void pw_lens_focus(PwLens *lens, PwTargetSet targets, unsigned patch)
{
    if (patch != lens->patch)
        g_hash_table_remove_all(lens->answers);
    lens->patch = patch;
    lens->alike = targets;
    lens->focus = targets & ~(targets - 1);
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
    Answer answer = {0, 0};
    for (unsigned i = 0; i < pw_targets_count(targets); i++) {
        PwEnvironment environment = pw_platform_environment(pw_targets_platform(targets, i),
                                                            pw_targets_python(targets, i), patch);
        PwMarkerResult result =
            question->marker ? pw_marker_evaluate(question->marker, &environment, question->extra)
                             : python_fits(specifier, &environment);
        answer.yes |= result == PW_MARKER_TRUE ? PW_TARGET(i) : 0;
        answer.undefined |= result == PW_MARKER_UNDEFINED ? PW_TARGET(i) : 0;
    }
    return answer;
}

static void note_change_at(PwLens *lens, const Question *question, guint64 patch)
{
    if (patch > lens->patch && patch < PW_PATCH_LIMIT)
        lens->changes_at[patch] |= answer_at(lens->targets, question, (unsigned)patch).yes ^
                                   answer_at(lens->targets, question, (unsigned)patch - 1).yes;
}

/* An answer can change only at or just after a patch number that the text has, or implies as 0. */
static void note_changes(PwLens *lens, const Question *question, const char *text)
{
    bool tried[PW_PATCH_LIMIT] = {false};
    note_change_at(lens, question, 1);
    for (const char *dot = strchr(text, '.'); dot; dot = strchr(dot + 1, '.')) {
        const char *next = dot + 1 + strspn(dot + 1, "0123456789");
        guint64 patch = *next == '.' ? g_ascii_strtoull(next + 1, NULL, 10) : 0;
        if (patch > 0 && patch < PW_PATCH_LIMIT && !tried[patch]) {
            tried[patch] = true;
            note_change_at(lens, question, patch);
            note_change_at(lens, question, patch + 1);
        }
    }
}

static bool holds(PwLens *lens, PwTargetSet set)
{
    bool yes = (set & lens->focus) != 0;
    lens->alike &= yes ? set : ~set;
    return yes;
}

static PwMarkerResult ask(PwLens *lens, const Question *question, const char *kind,
                          const char *text)
{
    g_autofree char *key = g_strconcat(kind, " ", text, NULL);
    Answer *answer = g_hash_table_lookup(lens->answers, key);
    if (!answer) {
        answer = g_new(Answer, 1);
        *answer = answer_at(lens->targets, question, lens->patch);
        g_hash_table_insert(lens->answers, g_steal_pointer(&key), answer);
        if (question->requires_python || (question->marker && strstr(text, "_version")))
            note_changes(lens, question, text);
    }
    if (holds(lens, answer->undefined))
        return PW_MARKER_UNDEFINED;
    return holds(lens, answer->yes) ? PW_MARKER_TRUE : PW_MARKER_FALSE;
}

bool pw_lens_tags_fit(PwLens *lens, const PwFile *file)
{
    Question question = {.tags = file->name->tags};
    return !question.tags || ask(lens, &question, ":tags", question.tags) == PW_MARKER_TRUE;
}

const char *pw_lens_python_misfit(PwLens *lens, const PwFile *file)
{
    /* pip holds a file to both what the page and what its metadata say. */
    const char *texts[] = {file->requires_python,
                           file->metadata ? file->metadata->requires_python : NULL};
    for (unsigned i = 0; i < G_N_ELEMENTS(texts); i++) {
        Question question = {.requires_python = texts[i]};
        if (texts[i] && ask(lens, &question, ":python", texts[i]) != PW_MARKER_TRUE)
            return texts[i];
    }
    return NULL;
}

PwMarkerResult pw_lens_marker(PwLens *lens, const PwMarker *marker, const char *extra)
{
    Question question = {.marker = marker, .extra = extra};
    return marker ? ask(lens, &question, extra, pw_marker_text(marker)) : PW_MARKER_TRUE;
}
