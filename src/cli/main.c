#include "base/digest.h"
#include "base/stop.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/patterns.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "input/config.h"
#include "input/values.h"
#include "mirror/finish.h"

#include <sys/stat.h>

/* A web server must be able to read what we write, whatever cron's umask is. */
static void open_umask_for_reading(void)
{
    umask(umask(0) & (S_IWGRP | S_IWOTH));
}

static bool read_denials(PwPolicy *policy, const PwOptions *options, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (options->strict)
        g_strv_builder_add_many(words, pw_problem_code_name(PW_PROBLEM_GAP),
                                pw_problem_code_name(PW_PROBLEM_WRONG_ACCELERATOR), NULL);
    for (char **value = options->deny; value && *value; value++) {
        g_auto(GStrv) texts = g_strsplit(**value ? *value : " ", ",", -1);
        for (char **text = texts; *text; text++) {
            g_autofree char *word = pw_policy_parse_word(g_strstrip(*text), false, error);
            if (!word)
                return pw_fail_prefix(error, "--deny");
            g_strv_builder_add(words, word);
        }
    }
    policy->run_deny = g_strv_builder_end(words);
    return true;
}

static bool read_wait(PwConfig *config, const char *seconds, GError **error)
{
    g_autoptr(GError) failure = NULL;
    return !seconds ||
           pw_value_number(seconds, (PwRange){0, PW_LONGEST_WAIT, NULL}, &config->wait, &failure) ||
           pw_fail(error, PW_ERROR_USAGE, "--wait: %s", failure->message);
}

static bool read_config(PwCli *cli, GError **error)
{
    if (cli->command->needs == PW_NEEDS_NOTHING)
        return true;
    cli->config = pw_config_read(cli->options.config, error);
    return cli->config && read_denials(&cli->config->policy, &cli->options, error) &&
           read_wait(cli->config, cli->options.wait, error) &&
           (!cli->options.upstream ||
            pw_config_set_upstream(cli->config, cli->options.upstream, error));
}

static void finish_run(PwCli *cli, const GError *failure)
{
    pw_finish(cli->mirror, cli->destinations ? cli->destinations : cli->config->destinations,
              failure);
    if (cli->command->needs == PW_NEEDS_TO_COMMIT)
        pw_summary_of_commits(cli);
    if (cli->command->needs != PW_NEEDS_TO_READ)
        pw_summary_of_publications(cli);
}

static int exit_code_for(const PwCli *cli, const GError *failure)
{
    if (pw_error_is(failure, PW_ERROR_USAGE))
        return PW_EXIT_USAGE;
    if (pw_error_is(failure, PW_ERROR_LOCKED))
        return PW_EXIT_LOCKED;
    return pw_problems_count(cli->problems, PW_SEVERITY_ERROR, NULL) ? PW_EXIT_FAILED : PW_EXIT_OK;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    /* Our times are UTC. With no TZ, glibc looks at /etc/localtime for each zip member. */
    g_setenv("TZ", "UTC0", false);
    pw_digest_init();
    open_umask_for_reading();
    pw_stop_catch_signals();
    PwProgressLine progress;
    pw_progress_init(&progress);
    /* Never freed: for a large mirror, that would take a twentieth of an idle sync. */
    static PwCli cli;
    cli = (PwCli){.problems = pw_problems_new(),
                  .document = json_object(),
                  .results = g_string_new(NULL),
                  .notes = g_string_new(NULL)};

    g_autoptr(GError) failure = NULL;
    if (pw_options_parse(&cli, argv, &failure) && cli.args && read_config(&cli, &failure)) {
        cli.events = cli.options.quiet ? NULL : &progress.events;
        pw_cli_run(&cli, &failure);
    }
    if (failure)
        pw_problems_add_error(cli.problems, failure);
    if (cli.mirror)
        finish_run(&cli, failure);
    if (cli.config)
        pw_config_apply_policy(cli.config, cli.problems);
    pw_progress_erase(&progress);
    int exit_code = pw_cli_print(&cli, exit_code_for(&cli, failure));
    if (cli.mirror)
        pw_mirror_close(cli.mirror);
    return exit_code;
}
