#include "cli/commands.h"

const PwCommand pw_commands[] = {
    {"init", "[DIR]", "", PW_NEEDS_NOTHING, pw_command_init,
     "Write a commented config and a starter pin list", .example = "/srv/wheels",
     .heading = "Mirror"},
    {"sync", "[INDEX...]", "dry-run deny strict unhold upstream offline", PW_NEEDS_TO_COMMIT,
     pw_command_sync, "Mirror the pins and what they need", .example = "'nightly/*' --dry-run"},

    {"status", "", "deny", PW_NEEDS_TO_READ, pw_command_status,
     "Show each index and its problems; exit 1 while an error stands", .example = "--deny conflict",
     .heading = "Look"},
    {"list", "INDEX[@SNAPSHOT]", "format pins", PW_NEEDS_TO_READ, pw_command_list,
     "List the releases of an index", .example = "stable/cu130 --format requirements",
     .pattern = PW_PATTERN_EACH},
    {"why", "INDEX PROJECT", "", PW_NEEDS_TO_READ, pw_command_why,
     "Show the chains from the pins to a project", .example = "nightly/cu130 nvidia-cublas",
     .pattern = PW_PATTERN_WHERE_HAD},
    {"check", "INDEX[@SNAPSHOT] [REQUIREMENT...]", "gpu driver glibc", PW_NEEDS_TO_READ,
     pw_command_check, "Say whether an index loads, and runs on a GPU, driver and glibc",
     .example = "stable/cu130 --gpu H100 --driver 580 --glibc 2.28", .pattern = PW_PATTERN_EACH},
    {"log", "[INDEX]", "limit", PW_NEEDS_TO_READ, pw_command_log, "Show who changed what, and when",
     .example = "nightly/cu130 --limit 5", .pattern = PW_PATTERN_EACH},
    {"diff", "INDEX[@SNAPSHOT] INDEX[@SNAPSHOT]", "", PW_NEEDS_TO_READ, pw_command_diff,
     "Compare two indexes or snapshots", .example = "stable/cu130 test/cu130",
     .pattern = PW_PATTERN_PAIRS},

    {"outdated", "[INDEX...]", "deny upstream offline", PW_NEEDS_TO_READ, pw_command_outdated,
     "Show newer releases for each pin, within its CUDA", .example = "'nightly/*'",
     .heading = "Update the pins"},
    {"port", "INDEX CUDA", "upstream offline", PW_NEEDS_TO_READ, pw_command_port,
     "Print the pin list of an index for another CUDA",
     .example = "nightly/cu128 13.0 > pins/cu130.txt"},

    {"add", "INDEX WHEEL...", "dry-run deny strict allow-gaps upstream offline", PW_NEEDS_TO_COMMIT,
     pw_command_add, "Publish local wheels, after mirroring what they need",
     .example = "nightly/cu130 dist/*.whl --wait 600", .heading = "Release",
     .pattern = PW_PATTERN_EACH, .only_proposes = true, .keeps_going = true},
    {"promote", "SRC[@SNAPSHOT] DST [REQUIREMENT...]", "dry-run deny strict", PW_NEEDS_TO_COMMIT,
     pw_command_promote, "Add releases of one index, and what they need, to another",
     .example = "'test/*' 'stable/*' torch==2.9.0", .pattern = PW_PATTERN_PAIRS,
     .only_proposes = true},

    {"yank", "INDEX REQUIREMENT", "dry-run deny reason undo", PW_NEEDS_TO_COMMIT, pw_command_yank,
     "Hide releases from installs that do not pin them exactly",
     .example = "'nightly/*' nvidia-cudnn-cu13==9.13.0.50 --reason 'wrong results'",
     .heading = "Take back", .pattern = PW_PATTERN_WHERE_HAD, .only_proposes = true},
    {"remove", "INDEX REQUIREMENT", "dry-run deny", PW_NEEDS_TO_COMMIT, pw_command_remove,
     "Unpublish releases that nothing needs", .example = "nightly/cu130 'torch<2.9'",
     .pattern = PW_PATTERN_WHERE_HAD, .only_proposes = true, .resumes = true},
    {"rollback", "INDEX [SNAPSHOT]", "dry-run deny", PW_NEEDS_TO_COMMIT, pw_command_rollback,
     "Return an index to an earlier snapshot, and hold it there", .example = "nightly/cu130 41",
     .pattern = PW_PATTERN_EACH, .only_proposes = true, .resumes = true},
    {"retire", "INDEX", "dry-run", PW_NEEDS_TO_COMMIT, pw_command_retire,
     "Unpublish an index that has left the config", .example = "nightly/cu118",
     .pattern = PW_PATTERN_LEFT, .only_proposes = true},

    {"audit", "[INDEX...]", "deny offline", PW_NEEDS_TO_READ, pw_command_audit,
     "Show the advisories that affect published releases; exit 1 if any does",
     .example = "'stable/*' --json", .heading = "Keep bad releases out"},

    {"verify", "", "deny repair upstream", PW_NEEDS_TO_CHECK, pw_command_verify,
     "Check the pool, the pages and the database against each other", .example = "--repair",
     .heading = "Look after the mirror"},
    {"gc", "", "dry-run older-than unknown", PW_NEEDS_TO_WRITE, pw_command_gc,
     "Delete files that no index has used for a while", .example = "--older-than 14 --dry-run"},
    {"publish", "[NAME...]", "dry-run", PW_NEEDS_TO_WRITE, pw_command_publish,
     "Copy what changed to the [publish] destinations", .example = "cdn"},
    {0},
};

static PwAccess access_for(const PwCli *cli)
{
    if (cli->command->needs == PW_NEEDS_TO_READ)
        return PW_ACCESS_READ;
    if (cli->command->needs == PW_NEEDS_TO_CHECK)
        return cli->options.repair ? PW_ACCESS_WRITE : PW_ACCESS_LOCK;
    return cli->options.dry_run ? PW_ACCESS_DRY_RUN : PW_ACCESS_WRITE;
}

bool pw_cli_open(PwCli *cli, GError **error)
{
    if (cli->mirror)
        return true;
    PwOpening opening = {.command = cli->command->name,
                         .access = access_for(cli),
                         .arguments = cli->args,
                         .offline = cli->options.offline,
                         .repair = cli->options.repair,
                         .events = cli->events};
    cli->mirror = pw_mirror_open(cli->config, &opening, cli->problems, error);
    return cli->mirror != NULL;
}
