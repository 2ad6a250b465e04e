#include "admin/mqsc.h"

#include "admin/mqsc_parser.h"
#include "admin/mqsc_report.h"
#include "base/text.h"

struct mqsc_codes mqsc_run_escape(const struct admin *admin, struct slice text,
                                  struct writer *report)
{
    struct mqsc_codes codes = {.command = MQCMD_ESCAPE};
    struct command command;
    struct mistake mistake;
    if (mqsc_parse(text, &command, &mistake)) {
        struct report reporter = report_to(report);
        struct result result = {.listener = &reporter.listener};
        command_run(admin, &command, &result);
        codes.reason = result.reason;
        codes.sequel = result.sequel;
        if (command.type->pcf_command)
            codes.command = command.type->pcf_command;
    } else {
        char place[32];
        text_format(place, sizeof place, "Column %zu",
                    report_width(slice_of(text.bytes, mistake.where.start)) + 1);
        report_mistake(report, text, &mistake, place);
        codes.reason = mistake.unsupported ? MQRC_FUNCTION_NOT_SUPPORTED : MQRCCF_PARM_SYNTAX_ERROR;
    }
    command_free(&command);
    return codes;
}

int32_t mqsc_conclude(struct sequel *sequel, struct writer *report)
{
    struct report reporter = report_to(report);
    struct result result = {.listener = &reporter.listener};
    sequel->conclude(sequel, &result);
    return result.reason;
}

enum mqsc_outcome mqsc_outcome_of(int32_t reason)
{
    if (reason == 0)
        return MQSC_DONE;
    return reason == MQRCCF_PARM_SYNTAX_ERROR ? MQSC_SYNTAX_ERROR : MQSC_FAILED;
}

enum mqsc_outcome mqsc_run(const struct admin *admin, const char *text, struct writer *report)
{
    struct writer unwanted = {0};
    struct writer *out = report ? report : &unwanted;
    struct mqsc_codes codes = mqsc_run_escape(admin, slice_of_text(text), out);
    if (codes.sequel) {
        codes.sequel->free(codes.sequel);
        codes.reason = MQRC_FUNCTION_NOT_SUPPORTED;
        write_format(out, "CVY6002E: This command is supported only through the command queue.\n");
    }
    writer_free(&unwanted);
    return mqsc_outcome_of(codes.reason);
}
