/* What every subcommand shares: its description, its parsed arguments, and how it complains. */
#pragma once

#include "base/error.h"

enum {
    COMMAND_OPTIONS_MAX = 20,
    COMMAND_OPERANDS_MAX = 4,
    COMMAND_REPEATS_MAX = 64,
    EXIT_USAGE = 2,
};

struct command_option {
    const char *name;  /* without the dashes */
    const char *value; /* what the help calls its value; NULL for a flag */
    const char *help;
};

struct arguments;

/* Each is defined in its own file, declared below, and listed in main.c. */
struct command {
    const char *name;
    const char *operands[COMMAND_OPERANDS_MAX]; /* like "QM"; "[QM]" is optional, and comes last */
    const char *summary;                        /* one short line, with no full stop */
    const char *details;                        /* further lines for --help, or NULL */
    struct command_option options[COMMAND_OPTIONS_MAX];
    /* Returns the exit status. */
    int (*run)(const struct arguments *arguments);
};

struct arguments {
    const struct command *command;
    const char *operands[COMMAND_OPERANDS_MAX]; /* NULL for an optional one that is absent */
    const char *values[COMMAND_OPTIONS_MAX][COMMAND_REPEATS_MAX];
    int value_counts[COMMAND_OPTIONS_MAX];
};

/* Parses the words from the command's name on, answers --help, and runs the command. */
int command_main(const struct command *command, int count, char **words);

/* `name` must be one of the command's options. */
bool option_given(const struct arguments *arguments, const char *name);
/* NULL if the option is absent. */
const char *option_text(const struct arguments *arguments, const char *name);
/* For an option that may be repeated. NULL after its last value. */
const char *option_nth(const struct arguments *arguments, const char *name, int n);
/* Leaves *number alone if the option is absent. Complains and returns false if it is out of range
 * or not a number; the command then returns EXIT_USAGE. */
bool option_number(const struct arguments *arguments, const char *name, long least, long most,
                   long *number);

/* Writes "covey: TEXT" to standard error as one line, and returns EXIT_FAILURE. The text is whole
 * sentences: the cause, then the next step. */
int complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

static inline int complain_of(const struct error *error)
{
    return complain("%s", error->text);
}

extern const struct command create_command;
extern const struct command start_command;
extern const struct command run_command;
extern const struct command stop_command;
extern const struct command delete_command;
extern const struct command list_command;
extern const struct command mqsc_command;
extern const struct command dump_command;
extern const struct command put_command;
extern const struct command get_command;
extern const struct command explain_command;
extern const struct command web_command;
extern const struct command unload_command;
extern const struct command load_command;
extern const struct command move_command;
extern const struct command retry_command;
extern const struct command user_command;
extern const struct command verify_command;
extern const struct command backup_command;
extern const struct command restore_command;
extern const struct command demo_command;
extern const struct command dev_command;
extern const struct command bench_command;
