#include "cli/options.h"

#include "base/text.h"
#include "cli/commands.h"

#include <stdio.h>

#define DEFAULT_DAYS 30
#define EVERY_COMMAND "config json quiet"

typedef struct {
    const char *name;
    char letter;
    GOptionArg kind;
    size_t offset;
    const char *value;
    const char *description;
} Option;

#define FLAG(field) G_OPTION_ARG_NONE, offsetof(PwOptions, field), NULL
/* As a "filename", a value keeps its bytes whatever the locale; cron's is not UTF-8. */
#define TEXT(field, value) G_OPTION_ARG_FILENAME, offsetof(PwOptions, field), value
#define TEXTS(field, value) G_OPTION_ARG_FILENAME_ARRAY, offsetof(PwOptions, field), value
#define NUMBER(field, value) G_OPTION_ARG_INT, offsetof(PwOptions, field), value

static const Option all_options[] = {
    {"dry-run", 'n', FLAG(dry_run), "Show what would change, and change nothing"},
    {"deny", 0, TEXTS(deny, "CODE"), "Treat that problem as an error; may be repeated"},
    {"strict", 0, FLAG(strict), "Deny gap and wrong-accelerator"},
    {"unhold", 0, FLAG(unhold), "Release the hold that a rollback put on the index"},
    {"allow-gaps", 0, FLAG(allow_gaps), "Publish a wheel that only some targets can install"},
    {"upstream", 0, TEXT(upstream, "URL"), "Use this in place of the upstream in [mirror]"},
    {"offline", 0, FLAG(offline), "Use only what is cached"},
    {"format", 0, TEXT(format, "FORMAT"), "table, requirements, pylock or cyclonedx"},
    {"pins", 0, TEXT(pins, "FILE"), "Only what that one of the index's pin lists installs"},
    {"gpu", 0, TEXTS(gpus, "GPU"), "A GPU to judge, such as H100 or sm_90; may be repeated"},
    {"driver", 0, TEXT(driver, "VERSION"), "The machine's NVIDIA driver, such as 535"},
    {"glibc", 0, TEXT(glibc, "VERSION"), "The machine's glibc, such as 2.28"},
    {"limit", 0, NUMBER(limit, "N"), "Show the last N runs (20); 0 for all"},
    {"since", 0, TEXT(since, "DATE"), "Show the runs from a date on, or for an age such as 7d"},
    {"reason", 0, TEXT(reason, "TEXT"),
     "The reason for a yank, which installers show, or for a purge"},
    {"undo", 0, FLAG(undo), "Take the yank back, or lift the block of a purge"},
    {"dependents", 0, FLAG(dependents), "Also the wheels that need it and have no other choice"},
    {"repair", 0, FLAG(repair), "Repair what is wrong, a lost or damaged database too"},
    {"older-than", 0, NUMBER(older_than, "DAYS"), "How long a file must have been unused (30)"},
    {"unknown", 0, FLAG(unknown), "Also delete the files that the database does not know"},
    {"wait", 0, TEXT(wait, "SECONDS"), "Wait that long for another run to release the lock"},
    {"config", 'c', TEXT(config, "FILE"), "The config file"},
    {"json", 0, FLAG(json), "Print one JSON document"},
    {"quiet", 'q', FLAG(quiet), "Print only errors, and warnings that the last run did not give"},
};

static GArray *entries_for(PwOptions *options, const char *names)
{
    g_auto(GStrv) wanted = g_strsplit(names, " ", -1);
    GArray *entries = g_array_new(true, true, sizeof(GOptionEntry));
    for (const Option *option = all_options; option < all_options + G_N_ELEMENTS(all_options);
         option++) {
        GOptionEntry entry = {
            option->name,        option->letter, 0, option->kind, (char *)options + option->offset,
            option->description, option->value};
        if (g_strv_contains((const char *const *)wanted, option->name))
            g_array_append_val(entries, entry);
    }
    return entries;
}

static void print_options(const GArray *entries)
{
    puts("\nOptions:");
    for (const GOptionEntry *entry = (const GOptionEntry *)entries->data; entry->long_name;
         entry++) {
        g_autofree char *name = g_strjoin(" ", entry->long_name, entry->arg_description, NULL);
        char letter[] = {'-', entry->short_name, ',', '\0'};
        printf("  %-3s --%-16s %s\n", entry->short_name ? letter : "", name, entry->description);
    }
    printf("  -h, --%-16s %s\n", "help", "Show this help");
}

static void print_help(const PwCommand *command, const GArray *entries)
{
    if (command) {
        printf("Usage: pinwheel %s [OPTION...]%s%s\n\n%s.\n", command->name,
               *command->usage ? " " : "", command->usage, command->summary);
        print_options(entries);
        printf("\nExample:\n  pinwheel %s %s\n", command->name, command->example);
        return;
    }
    puts("Usage: pinwheel [-c FILE] COMMAND [OPTION...] [ARGUMENT...]\n\n"
         "Mirror pinned wheels, and what they need, into static package indexes.");
    for (command = pw_commands; command->name; command++) {
        if (command->heading)
            printf("\n%s:\n", command->heading);
        printf("  %-9s %s\n", command->name, command->summary);
    }
    print_options(entries);
    printf("      --%-16s %s\n", "version", "Show the version");
    puts("\n`pinwheel COMMAND --help` describes a command, and `man pinwheel` all of them.");
}

static const Option *find_option(const char *word)
{
    for (const Option *option = all_options; option < all_options + G_N_ELEMENTS(all_options);
         option++) {
        char letter[] = {'-', option->letter, '\0'};
        if ((option->letter && g_str_equal(word, letter)) ||
            (g_str_has_prefix(word, "--") && g_str_equal(word + 2, option->name)))
            return option;
    }
    return NULL;
}

/* The first word that is neither an option nor its value. */
static char **find_command_word(char **argv)
{
    for (argv++; *argv && **argv == '-'; argv++)
        if (argv[1] && find_option(*argv) && find_option(*argv)->value)
            argv++;
    return argv;
}

static bool find_command(PwCli *cli, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const PwCommand *command = pw_commands; command->name; command++) {
        g_ptr_array_add(names, (char *)command->name);
        if (g_str_equal(command->name, name))
            cli->command = command;
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *nearest = pw_text_nearest_line(name, (const char *const *)names->pdata);
    return cli->command || pw_fail(error, PW_ERROR_USAGE, "there is no command '%s'%s", name,
                                   *nearest ? nearest : "\n`pinwheel --help` lists them");
}

static bool check_count(const PwCommand *command, unsigned count, GError **error)
{
    g_auto(GStrv) words = g_strsplit(command->usage, " ", -1);
    unsigned least = 0;
    for (char **word = words; *word; word++)
        least += **word != '[';
    if (count >= least && (count <= g_strv_length(words) || strstr(command->usage, "...")))
        return true;
    return pw_fail(error, PW_ERROR_USAGE, "too %s arguments\nusage: pinwheel %s [OPTION...]%s%s",
                   count < least ? "few" : "many", command->name, *command->usage ? " " : "",
                   command->usage);
}

static bool has_word(char **argv, const char *word, const char *other)
{
    for (; *argv && !g_str_equal(*argv, "--"); argv++)
        if (g_str_equal(*argv, word) || g_str_equal(*argv, other))
            return true;
    return false;
}

static bool fail_on_option(const PwCli *cli, const GArray *entries, const GError *failure,
                           GError **error)
{
    const char *name = cli->command->name;
    const char *unknown = strstr(failure->message, " --");
    g_autofree char *help = g_strdup_printf("\n`pinwheel %s --help` lists the options", name);
    if (failure->code != G_OPTION_ERROR_UNKNOWN_OPTION || !unknown)
        return pw_fail(error, PW_ERROR_USAGE, "%s%s", failure->message, help);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (unsigned i = 0; i <= entries->len; i++)
        g_ptr_array_add(known, (char *)g_array_index(entries, GOptionEntry, i).long_name);
    const char *nearest = pw_text_near(unknown + strlen(" --"), (const char *const *)known->pdata);
    return pw_fail(error, PW_ERROR_USAGE, "%s has no option%s%s%s", name, unknown,
                   nearest ? "\nnearest: --" : "", nearest ? nearest : help);
}

static bool read_options(PwCli *cli, char **argv, const GArray *entries, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(context, (const GOptionEntry *)entries->data, NULL);
    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) failure = NULL;
    gboolean json = cli->options.json;
    if (!g_option_context_parse_strv(context, &words, &failure)) {
        cli->options.json = json; /* GLib has cleared it */
        return fail_on_option(cli, entries, failure, error);
    }
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    for (char **word = words + 2; words[1] && *word; word++)
        if (!g_str_equal(*word, "--"))
            g_strv_builder_add(args, *word);
    cli->args = g_strv_builder_end(args);
    return check_count(cli->command, g_strv_length(cli->args), error);
}

bool pw_options_parse(PwCli *cli, char **argv, GError **error)
{
    /* Known from the start, so that even bad usage gives a document. */
    cli->options = (PwOptions){
        .json = has_word(argv, "--json", "--json"), .older_than = DEFAULT_DAYS, .limit = G_MININT};
    char **word = find_command_word(argv);
    bool asks_help = has_word(argv, "--help", "-h") || g_strcmp0(*word, "help") == 0;
    word += g_strcmp0(*word, "help") == 0;
    if (*word && !find_command(cli, *word, error))
        return false;
    bool takes_lock = cli->command && cli->command->needs > PW_NEEDS_TO_READ;
    g_autofree char *names = g_strjoin(" ", EVERY_COMMAND, takes_lock ? "wait" : "",
                                       cli->command ? cli->command->options : NULL, NULL);
    g_autoptr(GArray) entries = entries_for(&cli->options, names);
    if (asks_help)
        print_help(cli->command, entries);
    else if (cli->command)
        return read_options(cli, argv, entries, error);
    else if (has_word(argv, "--version", "-V"))
        puts(PACKAGE_STRING);
    else
        return pw_fail(error, PW_ERROR_USAGE, "no command given\n`pinwheel --help` lists them");
    cli->options.json = false;
    return true;
}
