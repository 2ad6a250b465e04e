/* How runmqsc and dmpmqcfg reach a queue manager: in the home or by MQSERVER, and as whom. */
#include <sodium.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/ibm_command.h"
#include "cli/password_input.h"
#include "cli/qmgr_dial.h"
#include "qmgr/object.h"

enum {
    MQCA_Q_MGR_NAME = 2015
};

static bool dial_by_variable(struct stream *stream, struct server_route *route, struct error *error)
{
    return server_route_read(route, getenv("MQSERVER"))
               ? dial_server(stream, route, &(struct mq_address){0}, error)
               : fail(error, "-c needs the variable MQSERVER, such as " SERVER_EXAMPLE ".");
}

static bool log_in(const struct ibm_arguments *arguments, const char *name, struct client **client,
                   struct error *error)
{
    struct server_route route = {0};
    password_text password = "";
    struct stream stream = {.socket = -1};
    struct client_login login = {.qmgr = name,
                                 .application = arguments->command->name,
                                 .channel = route.channel,
                                 .user = ibm_flag(arguments, "u"),
                                 .password = password};
    /* With no password the owner would be believed, and a script that lacks one would seem to
     * work. */
    bool connected = (!login.user || (password_read(password, "Enter password: ", error) &&
                                      (password[0] || fail(error, "The password is empty.")))) &&
                     (ibm_flag(arguments, "c") ? dial_by_variable(&stream, &route, error)
                                               : dial_home(&stream, name, error)) &&
                     client_connect_over(stream, &login, client, error) == MQRC_NONE;
    sodium_memzero(password, sizeof password);
    if (connected)
        client_set_bounds(*client, (struct stream_bounds){0});
    return connected;
}

static enum reason learn_name(struct client *client, mq_name name)
{
    int32_t handle = CLIENT_NO_HANDLE;
    enum reason reason = client_open(client, &(struct client_object){.type = MQOT_Q_MGR},
                                     MQOO_INQUIRE, &handle, NULL);
    if (reason == MQRC_NONE)
        reason = client_inquire_text(client, handle, MQCA_Q_MGR_NAME, name, sizeof(mq_name));
    return reason == MQRC_NONE ? client_close(client, handle, 0) : reason;
}

int ibm_connect(const struct ibm_arguments *arguments, const char *given, mq_name name,
                struct mqsc_client *client)
{
    text_copy(name, sizeof(mq_name), given ? given : "");
    if (!ibm_flag(arguments, "c") && ibm_find_qmgr(arguments, given, name) != 0)
        return IBM_NAME_ERROR;
    *client = (struct mqsc_client){.commands = {.qmgr = name, .queue = COMMAND_QUEUE}};
    struct queue_client *commands = &client->commands;
    struct error error;
    if (!log_in(arguments, name, &commands->client, &error))
        return ibm_fail(arguments, IBM_NOT_AVAILABLE, "Cannot connect: %s", error.text);
    enum reason reason = name[0] ? MQRC_NONE : learn_name(commands->client, name);
    if (reason == MQRC_NONE)
        reason = client_open(commands->client, &(struct client_object){.name = COMMAND_QUEUE},
                             MQOO_OUTPUT | MQOO_FAIL_IF_QUIESCING, &commands->handle, NULL);
    if (reason != MQRC_NONE) {
        client_disconnect(commands->client);
        return ibm_fail(arguments, IBM_UNEXPECTED_ERROR, "Cannot send commands: %s",
                        describe_reason(reason).text);
    }
    return mqsc_client_open_replies(client, &error)
               ? 0
               : ibm_fail(arguments, IBM_UNEXPECTED_ERROR, "%s", error.text);
}
