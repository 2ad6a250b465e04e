#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/describe.h"
#include "cli/ibm_command.h"
#include "server/home.h"

/* clang-format off */
const struct command *const covey_commands[] = {
    &demo_command,
    &dev_command,
    &create_command,
    &start_command,
    &run_command,
    &stop_command,
    &delete_command,
    &list_command,
    &mqsc_command,
    &dump_command,
    &put_command,
    &get_command,
    &explain_command,
    &web_command,
    &unload_command,
    &load_command,
    &move_command,
    &retry_command,
    &user_command,
    &verify_command,
    &backup_command,
    &restore_command,
    &bench_command,
    NULL,
};
/* clang-format on */

const struct command *command_named(const char *name)
{
    const struct command *const *command = covey_commands;
    while (*command && !text_equal(name, (*command)->name))
        command++;
    return *command;
}

static int print_help(void)
{
    printf("Usage: covey COMMAND [ARGUMENT]...\n\n" COVEY_SUMMARY ".\n\nCommands:\n");
    for (const struct command *const *command = covey_commands; *command; command++)
        printf("  %-10s %s\n", (*command)->name, (*command)->summary);
    printf("\n'covey COMMAND --help' describes one, and 'covey --version' gives the version.\n"
           "Data lives under $COVEY_HOME, by default ${XDG_DATA_HOME:-~/.local/share}/covey.\n"
           "For root the default is " SERVICE_HOME ", if that exists.\n");
    return EXIT_SUCCESS;
}

/* Such a file may be where only root can go. These commands make nothing in the home, or else call
 * home_become_owner themselves once the file is open. */
static bool takes_file(const struct command *command)
{
    for (int i = 0; i < COMMAND_OPERANDS_MAX && command->operands[i]; i++) {
        if (text_equal(command->operands[i], "FILE"))
            return true;
    }
    return false;
}

static int run_named(int count, char **words)
{
    const struct command *command = command_named(words[0]);
    struct error error;
    if (!command) {
        complain("There is no command '%s'. See 'covey --help'.", words[0]);
        return EXIT_USAGE;
    }
    if (!takes_file(command) && !home_become_owner(&error))
        return complain_of(&error);
    return command_main(command, count, words);
}

static bool takes_script(const struct ibm_command *alias, char **words)
{
    while (*words && !text_starts_with(*words, "-f"))
        words++;
    return alias == &runmqsc_command && *words;
}

static int run_alias(const struct ibm_command *alias, int count, char **words)
{
    struct error error;
    if (!takes_script(alias, words) && !home_become_owner(&error)) {
        complain_of(&error);
        return IBM_UNEXPECTED_ERROR;
    }
    return ibm_command_main(alias, count, words);
}

static int dispatch(int count, char **words)
{
    if (count == 0) {
        complain("No command was given. See 'covey --help', or try 'covey demo'.");
        return EXIT_USAGE;
    }
    if (count > 1 && text_equal(words[0], "help"))
        return run_named(2, (char *[]){words[1], (char[]){"--help"}, NULL});
    if (text_equal(words[0], "--help") || text_equal(words[0], "-h") ||
        text_equal(words[0], "help"))
        return print_help();
    if (text_equal(words[0], "--version")) {
        printf("covey %s\n", COVEY_VERSION);
        return EXIT_SUCCESS;
    }
    if (text_equal(words[0], "--complete"))
        return print_completions(count - 1, words + 1);
    if (count == 2 && text_equal(words[0], "--manual"))
        return write_manual(words[1]);
    return run_named(count, words);
}

/* Otherwise a data file could be opened as standard output, and be printed over. The stand-ins
 * face the wrong way, so that using one still fails. */
static void occupy_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

int main(int count, char **words)
{
    occupy_closed_streams();
    const struct ibm_command *alias = ibm_command_named(words[0]);
    int status = alias ? run_alias(alias, count, words) : dispatch(count - 1, words + 1);
    if (status == EXIT_SUCCESS && fflush(stdout) != 0)
        return complain("Cannot write to standard output: %s.", strerror(errno));
    return status;
}
