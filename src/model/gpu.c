#include "model/gpu.h"

#include "base/array.h"
#include "base/dotted.h"
#include "base/text.h"
#include "model/data_table.h"

#include <pthread.h>

#define OLDEST_ARCHITECTURE 20
#define LONGEST_NAME 80
#define MOST_GPUS 200

GArray *pw_architectures_new(void)
{
    return g_array_new(false, false, sizeof(PwArchitecture));
}

static int rank(PwArchitecture architecture)
{
    return architecture.is_ptx << 24 | architecture.number << 8 | architecture.variant;
}

void pw_architectures_add(GArray *set, PwArchitecture architecture)
{
    unsigned position = 0;
    PW_FOREACH_VALUE(const PwArchitecture, known, set) {
        if (rank(*known) == rank(architecture))
            return;
        position += rank(*known) < rank(architecture);
    }
    g_array_insert_val(set, position, architecture);
}

void pw_architectures_add_all(GArray *set, const GArray *more)
{
    PW_FOREACH_VALUE(const PwArchitecture, architecture, more)
        pw_architectures_add(set, *architecture);
}

char *pw_architectures_text(const GArray *set)
{
    GString *text = g_string_new(NULL);
    PW_FOREACH_VALUE(const PwArchitecture, code, set)
        g_string_append_printf(text, "%s%s_%u%.1s", text->len ? " " : "",
                               code->is_ptx ? "compute" : "sm", code->number, &code->variant);
    return g_string_free(text, false);
}

GArray *pw_architectures_parse(const char *text)
{
    GArray *set = pw_architectures_new();
    g_auto(GStrv) words = g_strsplit(text ?: "", " ", -1);
    for (char **word = words; *word; word++) {
        char *end;
        PwArchitecture architecture = {.is_ptx = g_str_has_prefix(*word, "compute")};
        architecture.number =
            (guint16)g_ascii_strtoull(*word + strcspn(*word, "0123456789"), &end, 10);
        architecture.variant = *end;
        pw_architectures_add(set, architecture);
    }
    return set;
}

char *pw_architectures_describe(const GArray *set)
{
    GString *text = g_string_new(NULL);
    PW_FOREACH_VALUE(const PwArchitecture, code, set)
        g_string_append_printf(text, "%s%u.%u%.1s%s", text->len ? ", " : "", code->number / 10u,
                               code->number % 10u, &code->variant, code->is_ptx ? "+PTX" : "");
    return g_string_free(text, set->len == 0);
}

static bool runs_on(PwArchitecture code, unsigned chip)
{
    if (code.variant == 'a')
        return chip == code.number;
    bool crosses_majors = code.is_ptx && !code.variant;
    return chip >= code.number && (crosses_majors || chip / 10 == code.number / 10u);
}

PwGpuSupport pw_architectures_support(const GArray *set, unsigned chip)
{
    PW_FOREACH_VALUE(const PwArchitecture, code, set)
        if (runs_on(*code, chip))
            return code->is_ptx ? PW_SUPPORT_JIT : PW_SUPPORT_NATIVE;
    return PW_SUPPORT_NONE;
}

const char *pw_gpu_support_text(PwGpuSupport support)
{
    return support == PW_SUPPORT_NATIVE ? "native" : support == PW_SUPPORT_JIT ? "jit" : "none";
}

static GArray *table; /* PwDataRow */

static void read_table(void)
{
    table = pw_data_table_read("config/gpus.txt");
}

static const GArray *table_rows(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_table);
    return table;
}

/* 90 for "sm_90", "sm90", "sm_90a" and "9.0"; else 0. */
static unsigned parse_chip(const char *text)
{
    bool has_prefix = g_ascii_strncasecmp(text, "sm", 2) == 0;
    const char *digits = has_prefix ? text + 2 + (text[2] == '_') : text;
    char *end;
    guint64 number = g_ascii_strtoull(digits, &end, 10);
    if (!g_ascii_isdigit(*digits) || number > PW_MAX_ARCHITECTURE)
        return 0;
    if (!has_prefix) {
        if (end[0] != '.' || !g_ascii_isdigit(end[1]))
            return 0;
        number = number * 10 + (unsigned)g_ascii_digit_value(end[1]);
        end += 2;
    }
    end += g_ascii_tolower(*end) == 'a' || g_ascii_tolower(*end) == 'f';
    return !*end && number >= OLDEST_ARCHITECTURE && number <= PW_MAX_ARCHITECTURE ? number : 0;
}

static bool has_row(const char *key, const char *word)
{
    PW_FOREACH_VALUE(const PwDataRow, row, table_rows())
        if (g_str_equal(row->key, key) && g_pattern_match_simple(row->word, word))
            return true;
    return false;
}

/* The name in upper case, without spaces, brands, or words such as "80GB". */
static char *model_of(const char *name)
{
    g_autofree char *upper = g_ascii_strup(name, -1);
    g_auto(GStrv) words = g_strsplit_set(upper, " \t-_", -1);
    GString *model = g_string_new(NULL);
    for (char **word = words; *word; word++)
        if (!has_row("ignored", *word))
            g_string_append(model, *word);
    return g_string_free(model, false);
}

/* 0 if it is unknown. */
static unsigned find_chip(const char *name)
{
    g_autofree char *given = model_of(name);
    PW_FOREACH_VALUE(const PwDataRow, row, table_rows()) {
        g_autoptr(GString) model = g_string_ascii_up(g_string_new(row->word));
        g_string_replace(model, " ", "", 0);
        if (parse_chip(row->key) && g_str_equal(model->str, given))
            return parse_chip(row->key);
    }
    return parse_chip(name);
}

static bool fail_unknown(const char *name, GError **error)
{
    g_autoptr(GPtrArray) models = g_ptr_array_new();
    PW_FOREACH_VALUE(const PwDataRow, row, table_rows())
        if (parse_chip(row->key))
            g_ptr_array_add(models, row->word);
    g_ptr_array_add(models, NULL);
    g_autofree char *shown = g_strndup(name, 60);
    g_autofree char *upper = g_ascii_strup(shown, -1);
    return pw_fail(error, PW_ERROR_INVALID,
                   "unknown GPU '%s'; the nearest is %s\n"
                   "give a model such as A100 or RTX 4090, or an architecture such as sm_90",
                   shown, pw_text_nearest(upper, (const char *const *)models->pdata));
}

static void free_gpu(void *data)
{
    g_autofree PwGpu *gpu = data;
    g_free(gpu->name);
}

static void add_gpu(GPtrArray *gpus, const char *name, unsigned chip)
{
    PwGpu *gpu = g_new(PwGpu, 1);
    *gpu = (PwGpu){g_strdup(name), chip};
    g_ptr_array_add(gpus, gpu);
}

GPtrArray *pw_gpus_new(void)
{
    return g_ptr_array_new_with_free_func(free_gpu);
}

/* Names have spaces in them, and spaces may part them too, so the longest known name is taken. */
static bool add_names(GPtrArray *gpus, const char *text, GError **error)
{
    while (*(text += strspn(text, " \t"))) {
        size_t length = strnlen(text, LONGEST_NAME);
        unsigned chip = 0;
        for (; length > 0; length--) {
            if ((text[length] && !g_ascii_isspace(text[length])) ||
                g_ascii_isspace(text[length - 1]))
                continue;
            g_autofree char *name = g_strndup(text, length);
            chip = find_chip(name);
            if (chip) {
                add_gpu(gpus, name, chip);
                break;
            }
        }
        if (!chip)
            return fail_unknown(text, error);
        if (gpus->len > MOST_GPUS)
            return pw_fail(error, PW_ERROR_INVALID, "that is past the limit of %d GPUs", MOST_GPUS);
        text += length;
    }
    return true;
}

bool pw_gpus_add(GPtrArray *gpus, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(text, ",\"'", -1);
    for (char **part = parts; *part; part++)
        if (!add_names(gpus, *part, error))
            return false;
    return true;
}

GPtrArray *pw_gpus_known(void)
{
    GPtrArray *gpus = pw_gpus_new();
    unsigned last = 0;
    PW_FOREACH_VALUE(const PwDataRow, row, table_rows())
        if (parse_chip(row->key) > last) {
            last = parse_chip(row->key);
            add_gpu(gpus, row->word, last);
        }
    return gpus;
}

GPtrArray *pw_gpus_models(void)
{
    GPtrArray *gpus = pw_gpus_new();
    PW_FOREACH_VALUE(const PwDataRow, row, table_rows())
        if (parse_chip(row->key))
            add_gpu(gpus, row->word, parse_chip(row->key));
    return gpus;
}

GPtrArray *pw_gpus_usual(void)
{
    GPtrArray *gpus = pw_gpus_new();
    PW_FOREACH_VALUE(const PwDataRow, row, table_rows())
        if (g_str_equal(row->key, "usual"))
            add_gpu(gpus, row->word, find_chip(row->word));
    return gpus;
}

char *pw_gpu_describe(const PwGpu *gpu)
{
    return parse_chip(gpu->name) ? g_strdup_printf("sm_%u", gpu->chip)
                                 : g_strdup_printf("%s (sm_%u)", gpu->name, gpu->chip);
}

bool pw_driver_check(const char *version, GError **error)
{
    /* Drivers have had three digits since before CUDA 10. Less is a CUDA version, by mistake. */
    return (pw_dotted_is_valid(version) && pw_dotted_compare(version, "100") >= 0) ||
           pw_fail(error, PW_ERROR_INVALID,
                   "'%.60s' is no driver version\n"
                   "give it as nvidia-smi shows it, such as 580 or 535.104.05",
                   version);
}

const char *pw_driver_for_cuda(unsigned major)
{
    g_autofree char *key = g_strdup_printf("cuda %u", major);
    PW_FOREACH_VALUE(const PwDataRow, row, table_rows())
        if (g_str_equal(row->key, key))
            return row->word;
    return NULL;
}

bool pw_driver_suffices(const char *driver, const char *lowest)
{
    g_autofree char *latest = g_strconcat(driver, ".999999", NULL);
    return pw_dotted_compare(latest, lowest) >= 0;
}
