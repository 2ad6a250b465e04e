/* START, STOP, PING, RESET and RESOLVE CHANNEL. */
#include <stdlib.h>

#include "admin/command_groups.h"
#include "base/text.h"
#include "mq/attribute_values.h"
#include "qmgr/object.h"

/* No mode leaves anything that the channel's next start does not settle, so all act alike. */
static const struct attribute mode = {
    "MODE", VALUE_CHOICE, .choices = CHOICES({"QUIESCE", 0}, {"FORCE", 1}, {"TERMINATE", 2})};
static const struct attribute final_state = {
    "STATUS", VALUE_CHOICE, .initial = CHANNEL_STOPPED,
    .choices = CHOICES({"STOPPED", CHANNEL_STOPPED}, {"INACTIVE", CHANNEL_INACTIVE})};
static const struct attribute conn_name = TEXT_COLUMN("CONNAME");
static const struct attribute sequence = {"SEQNUM", VALUE_INTEGER, .min = 1, .max = 999999999,
                                          .initial = 1};
static const struct attribute data_length = {"DATALEN", VALUE_INTEGER, EFFECT_STORED,
                                             .min = 16, .max = 32768,  .initial = 16};
static const struct attribute commit = {"ACTION", VALUE_CHOICE,
                                        .choices = CHOICES({"BACKOUT", 0}, {"COMMIT", 1})};

/* Automatic cluster-senders have no definition. */
static bool find_type(const struct admin *admin, const char *name, enum object_type *type,
                      struct result *result)
{
    const struct object *channel = object_find(admin->qm, CLASS_CHANNEL, name);
    *type = channel ? channel->type : OBJECT_CLUSSDR;
    return channel || cluster_has_sender(admin->cluster, name) ||
           channel_is_stopped(admin->qm, name) ||
           result_fail(result, MQRCCF_CHANNEL_NOT_FOUND, "AMQ8227E", "Channel %s not found.", name);
}

static bool sender_obeyed(enum sender_outcome outcome, const char *name, struct result *result)
{
    switch (outcome) {
    case SENDER_DONE:
        return true;
    case SENDER_ACTIVE:
        return result_fail(result, MQRCCF_CHANNEL_IN_USE, "AMQ9514E", "Channel '%s' is in use.",
                           name);
    case SENDER_IN_DOUBT:
        return result_fail(result, MQRCCF_CHANNEL_INDOUBT, "CVY6030E",
                           "Channel %s has messages in doubt. Start it, so that it settles them, "
                           "or use RESOLVE CHANNEL.",
                           name);
    case SENDER_NOT_IN_DOUBT:
        return result_fail(result, MQRCCF_COMMAND_FAILED, "CVY6031E",
                           "Channel %s has no messages in doubt.", name);
    default:
        return result_fail(result, MQRCCF_CHANNEL_NOT_FOUND, "CVY6032E",
                           "Channel %s is not the sender. This command is for the sending end, "
                           "and the receiver follows it.",
                           name);
    }
}

/* Such a sender runs, and looks well, but can never have a message. */
static void warn_if_without_queue(const struct qmgr *qm, const char *name, struct result *result)
{
    const struct object *channel = object_find(qm, CLASS_CHANNEL, name);
    if (!channel || !attributes_have(channel->attributes, ATTR_XMITQ))
        return;
    const char *wanted = attr_text(channel->attributes, ATTR_XMITQ);
    const struct object *queue = object_find_type(qm, OBJECT_QLOCAL, wanted);
    if (!queue || attr_int(queue->attributes, ATTR_USAGE) != MQUS_TRANSMISSION)
        result_say(result, "CVY6034W",
                   "Channel %s has nothing to send: its XMITQ, '%s', is not a local queue with "
                   "USAGE(XMITQ).",
                   name, wanted);
}

static void start(const struct admin *admin, const struct command *command, struct result *result)
{
    enum object_type type;
    if (!find_type(admin, command->name, &type, result))
        return;
    bool was_stopped = channel_is_stopped(admin->qm, command->name);
    if (type == OBJECT_RQSTR && !was_stopped) {
        result_fail(result, MQRC_FUNCTION_NOT_SUPPORTED, "CVY6002E",
                    "Calling out from a requester is not supported by Covey. Start the channel at "
                    "its sending end.");
        return;
    }
    channel_set_stopped(admin->qm, command->name, false);
    enum sender_outcome outcome =
        is_sender(type) ? cluster_start_sender(admin->cluster, command->name) : SENDER_DONE;
    if (was_stopped || (outcome == SENDER_ACTIVE && command_int(command, &ignore_state)) ||
        sender_obeyed(outcome, command->name, result))
        result_say(result, "AMQ8018I", "Start IBM MQ channel accepted.");
    warn_if_without_queue(admin->qm, command->name, result);
}

static bool names_instances(const struct command *command)
{
    return command_has(command, &conn_name) || command_has(command, &qmgr_name);
}

static bool check_stop(const struct command *command, struct error *error)
{
    if (command_has(command, &conn_name) && command_has(command, &qmgr_name))
        return fail(error, "Give CONNAME or QMNAME, but not both.");
    if (names_instances(command) && command_has(command, &final_state) &&
        command_int(command, &final_state) == CHANNEL_STOPPED)
        return fail(error,
                    "STATUS(STOPPED) is for a whole channel, so it takes no CONNAME or QMNAME.");
    return true;
}

static size_t stop_named_instances(struct qmgr *qm, const struct command *command)
{
    size_t count = 0;
    LIST_EACH (instance, &qm->channel_instances, struct channel_instance, node) {
        if (instance->state != CHANNEL_INACTIVE && instance->state != CHANNEL_STOPPED &&
            text_equal(instance->name, command->name) &&
            command_wants(command, &conn_name, instance->conn_name) &&
            command_wants(command, &qmgr_name, instance->remote_qmgr)) {
            count++;
            instance->stop(instance);
        }
    }
    return count;
}

static bool stop_whole_channel(struct qmgr *qm, const struct command *command)
{
    bool stays_stopped = command_int(command, &final_state) == CHANNEL_STOPPED;
    bool changes = stays_stopped != channel_is_stopped(qm, command->name);
    channel_set_stopped(qm, command->name, stays_stopped);
    return channel_stop_instances(qm, command->name) > 0 || changes;
}

static void stop(const struct admin *admin, const struct command *command, struct result *result)
{
    enum object_type type;
    if (!find_type(admin, command->name, &type, result))
        return;
    bool changed = names_instances(command) ? stop_named_instances(admin->qm, command) > 0
                                            : stop_whole_channel(admin->qm, command);
    if (changed || command_int(command, &ignore_state))
        result_say(result, "AMQ8019I", "Stop IBM MQ channel accepted.");
    else
        result_fail(result, MQRCCF_CHANNEL_NOT_ACTIVE, "AMQ9533W",
                    "Channel '%s' is not currently active.", command->name);
}

static void reset(const struct admin *admin, const struct command *command, struct result *result)
{
    enum object_type type;
    int32_t next = command_int(command, &sequence);
    if (find_type(admin, command->name, &type, result) &&
        sender_obeyed(cluster_reset_sender(admin->cluster, command->name, (uint64_t)next),
                      command->name, result))
        result_say(result, "AMQ8023I", "IBM MQ channel reset.");
}

static void resolve(const struct admin *admin, const struct command *command, struct result *result)
{
    enum object_type type;
    bool discards = command_int(command, &commit);
    if (find_type(admin, command->name, &type, result) &&
        sender_obeyed(cluster_resolve_sender(admin->cluster, command->name, discards),
                      command->name, result))
        result_say(result, "AMQ8025I", "IBM MQ channel resolved.");
}

struct ping_sequel {
    struct sequel sequel;
    struct ping ping;
    mq_channel_name channel;
};

static void on_ping_done(struct ping *ping)
{
    struct sequel *sequel = &CONTAINER_OF(ping, struct ping_sequel, ping)->sequel;
    sequel->ready(sequel->context);
}

static void conclude_ping(struct sequel *sequel, struct result *result)
{
    const struct ping_sequel *pending = CONTAINER_OF(sequel, struct ping_sequel, sequel);
    if (pending->ping.failure[0])
        result_fail(result, MQRCCF_COMMAND_FAILED, "CVY6033E", "Channel %s cannot run: %s.",
                    pending->channel, pending->ping.failure);
    else
        result_say(result, "AMQ8020I", "Ping IBM MQ channel complete.");
}

static void free_ping(struct sequel *sequel)
{
    struct ping_sequel *pending = CONTAINER_OF(sequel, struct ping_sequel, sequel);
    cluster_cancel_ping(&pending->ping);
    free(pending);
}

static void ping(const struct admin *admin, const struct command *command, struct result *result)
{
    enum object_type type;
    if (!find_type(admin, command->name, &type, result))
        return;
    struct ping_sequel *pending = NEW(struct ping_sequel);
    pending->sequel = (struct sequel){.conclude = conclude_ping, .free = free_ping};
    pending->ping.done = on_ping_done;
    TEXT_COPY(pending->channel, command->name);
    if (sender_obeyed(cluster_ping_sender(admin->cluster, command->name, &pending->ping),
                      command->name, result))
        result->sequel = &pending->sequel;
    else
        free(pending);
}

const struct command_type channel_commands[] = {
    {"PING", "CHANNEL", .name = &channel_name, .parameters = ATTRIBUTES(&data_length),
     .pcf_command = 26, .run = ping},
    {"START", "CHANNEL", .name = &channel_name, .parameters = ATTRIBUTES(&ignore_state),
     .pcf_command = 28, .run = start},
    {"STOP", "CHANNEL", .name = &channel_name,
     .parameters = ATTRIBUTES(&ignore_state, &mode, &final_state, &conn_name, &qmgr_name),
     .pcf_command = 29, .check = check_stop, .run = stop},
    {"RESET", "CHANNEL", .name = &channel_name, .parameters = ATTRIBUTES(&sequence),
     .pcf_command = 27, .run = reset},
    {"RESOLVE", "CHANNEL", .name = &channel_name, .required = ATTRIBUTES(&commit),
     .pcf_command = 39, .run = resolve},
    {0},
};
