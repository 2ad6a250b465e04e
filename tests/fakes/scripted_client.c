#include "fakes/scripted_client.h"

#include <stdlib.h>

#include "admin/command.h"
#include "admin/mqsc.h"
#include "base/check.h"
#include "mq/options.h"
#include "mq/reasons.h"

enum {
    DELIVERY_PLACE_LENGTH = 24
};

void scripted_mqsc(struct machine *machine, const char *command)
{
    struct admin admin = {.qm = machine_enter(machine), .cluster = node_cluster(machine->node)};
    REQUIRE(mqsc_run(&admin, command, NULL) == MQSC_DONE);
}

struct machine *scripted_machine(struct world *world)
{
    static const char *const commands[] = {
        "DEFINE QLOCAL(Q)",
        "DEFINE QLOCAL(R)",
        "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('app')",
        "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT, INQ)",
        "SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(ALLMQI, DSP)",
    };
    struct machine *machine = machine_new(world, "QM1");
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
        scripted_mqsc(machine, commands[i]);
    world_settle(world);
    return machine;
}

struct scripted_client *scripted_dial(struct machine *machine, const char *address)
{
    struct scripted_client *client = NEW(struct scripted_client);
    client->endpoint =
        machine_connect(machine, address ? LINK_CLIENT : LINK_LOCAL, address ? address : "");
    client->conversation = 1;
    client->terms = (struct fap_initial_data){.level = FAP_LEVEL_MAX,
                                              .capabilities = 0x285126,
                                              .segment_max = FAP_SEGMENT_MAX,
                                              .message_max = MQ_MESSAGE_LENGTH_MAX,
                                              .heartbeat_s = 1,
                                              .conversations = 999999999,
                                              .channel = "APP"};
    return client;
}

void scripted_free(struct scripted_client *client)
{
    endpoint_close(client->endpoint);
    writer_free(&client->body);
    writer_free(&client->arrived);
    free(client);
}

struct scripted_client *scripted_connected(struct machine *machine)
{
    struct scripted_client *client = scripted_dial(machine, "127.0.0.1");
    REQUIRE(scripted_negotiate(client) == 0 && scripted_connect(client) == MQRC_NONE);
    return client;
}

static struct fap_header header_of(const struct scripted_client *client, uint8_t type)
{
    bool shared = client->terms.conversations > 0 && type != FAP_INITIAL_DATA;
    bool control = type == FAP_HEARTBEAT || type == FAP_SOCKET_ACTION;
    return (struct fap_header){.form = !shared   ? FAP_PLAIN
                                       : control ? FAP_CONTROL
                                                 : FAP_SHARED,
                               .conversation = client->conversation,
                               .big_endian = client->big_endian,
                               .type = type};
}

static void send_and_free(struct scripted_client *client, struct writer *out)
{
    endpoint_send(client->endpoint, writer_slice(out));
    writer_free(out);
    client->body.length = 0;
}

void scripted_segment(struct scripted_client *client, uint8_t type, uint8_t flags)
{
    struct writer out = {0};
    struct fap_header header = header_of(client, type);
    header.flags = flags;
    size_t start = fap_segment_begin(&out, &header);
    write_slice(&out, writer_slice(&client->body));
    fap_segment_end(&out, start);
    send_and_free(client, &out);
}

void scripted_call(struct scripted_client *client, uint8_t type, int32_t handle)
{
    struct writer api = {.big_endian = client->big_endian};
    fap_api_write(&api, (struct fap_api){.handle = handle}, client->body.length);
    struct fap_stream stream = {.header = header_of(client, type),
                                .head = writer_slice(&api),
                                .data = writer_slice(&client->body)};
    struct writer out = {0};
    for (bool last = false; !last;)
        last = fap_stream_write(&out, &stream, client->terms.segment_max);
    writer_free(&api);
    send_and_free(client, &out);
}

uint8_t scripted_read(struct scripted_client *client)
{
    struct writer *received = &client->endpoint->received;
    world_settle(client->endpoint->world);
    client->arrived.length = 0;
    struct reader in = reader_of(writer_slice(received));
    struct fap_segment segment;
    while (fap_segment_read(in.rest, &segment) == FAP_PARSED) {
        read_slice(&in, segment.length);
        REQUIRE(segment.length <= MAX(client->terms.segment_max, FAP_SEGMENT_MIN));
        bool delivery = segment.header.type == FAP_ASYNC_MESSAGE;
        struct reader body = reader_of(segment.body);
        read_slice(&body, delivery && client->arrived.length > 0 ? DELIVERY_PLACE_LENGTH : 0);
        write_slice(&client->arrived, body.rest);
        client->header = segment.header;
        if ((segment.header.flags & FAP_LAST) || !(delivery || segment.header.type > FAP_MQCONN)) {
            writer_drop_front(received, received->length - in.rest.length);
            return segment.header.type;
        }
    }
    return 0;
}

struct reader scripted_arrived(const struct scripted_client *client)
{
    return fap_reader(writer_slice(&client->arrived), client->header.big_endian);
}

struct fap_api scripted_reply(struct scripted_client *client, uint8_t type)
{
    REQUIRE(scripted_read(client) == type + FAP_REPLY);
    struct reader in = scripted_arrived(client);
    return fap_api_read(&in);
}

int32_t scripted_negotiate(struct scripted_client *client)
{
    client->body.big_endian = client->big_endian;
    do {
        client->terms.changed = 0;
        client->terms.refused = 0;
        fap_initial_data_write(&client->body, &client->terms);
        scripted_segment(client, FAP_INITIAL_DATA, FAP_WHOLE | FAP_CONFIRM);
        uint8_t type = scripted_read(client);
        struct reader in = scripted_arrived(client);
        if (type == FAP_STATUS) {
            read_u32(&in);
            return read_i32(&in);
        }
        REQUIRE(type == FAP_INITIAL_DATA);
        fap_initial_data_read(&in, &client->terms);
    } while (client->header.flags & FAP_ERROR);
    return 0;
}

int32_t scripted_connect(struct scripted_client *client)
{
    const size_t id_offset = FAP_API_HEADER_LENGTH + 120 + 12;
    fap_connect_write(&client->body, &(struct fap_connect){.application_name = "script"});
    scripted_call(client, FAP_MQCONN, 0);
    int32_t reason = scripted_reply(client, FAP_MQCONN).reason;
    memcpy(&client->connection_id, client->arrived.bytes + id_offset, MQ_ID_LENGTH);
    return reason;
}

void scripted_start_conversation(struct scripted_client *client, uint32_t id)
{
    fap_socket_action_write(&client->body,
                            (struct fap_socket_action){id, FAP_START_CONVERSATION, 1});
    scripted_segment(client, FAP_SOCKET_ACTION, FAP_WHOLE);
    client->conversation = id;
    scripted_read(client);
}

int32_t scripted_open(struct scripted_client *client, const char *queue)
{
    struct mqod od = {.version = 4, .type = MQOT_Q};
    memcpy(od.name, queue, strlen(queue));
    mqod_write(&client->body, &od);
    write_i32(&client->body, MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_OUTPUT | MQOO_INQUIRE);
    scripted_call(client, FAP_MQOPEN, 0);
    struct fap_api reply = scripted_reply(client, FAP_MQOPEN);
    REQUIRE(reply.reason == MQRC_NONE);
    return reply.handle;
}

void scripted_put(struct scripted_client *client, int32_t handle, int32_t options,
                  struct slice data)
{
    struct mqmd md = mqmd_default;
    md.persistence = MQPER_PERSISTENT;
    mqmd_write(&client->body, &md, 2);
    mqpmo_write(&client->body, &(struct mqpmo){.version = 2, .options = options});
    write_u32(&client->body, (uint32_t)data.length);
    write_slice(&client->body, data);
    scripted_call(client, FAP_MQPUT, handle);
}

void scripted_get(struct scripted_client *client, int32_t handle, int32_t options)
{
    mqmd_write(&client->body, &mqmd_default, 2);
    mqgmo_write(&client->body,
                &(struct mqgmo){.version = 3, .options = options, .wait_ms = MQWI_UNLIMITED});
    write_u32(&client->body, MQ_MESSAGE_LENGTH_MAX);
    scripted_call(client, FAP_MQGET, handle);
}

void scripted_request(struct scripted_client *client, int32_t handle, int32_t options,
                      uint32_t flags, uint32_t global_index)
{
    const int32_t words[] = {1, handle, 0, 1, -1, options, 0, 0};
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        write_i32(&client->body, words[i]);
    write_u32(&client->body, flags | FAP_REQUEST_SELECTS);
    write_u32(&client->body, global_index);
    write_repeated(&client->body, 0, 24); /* a selection of every message */
    scripted_segment(client, FAP_REQUEST_MESSAGES, FAP_WHOLE);
}

void scripted_notify(struct scripted_client *client, struct fap_notification notification,
                     uint8_t flags)
{
    fap_notification_write(&client->body, notification);
    scripted_segment(client, FAP_NOTIFICATION, FAP_WHOLE | flags);
}

void scripted_spi(struct scripted_client *client, int32_t verb, struct slice input)
{
    struct writer *out = &client->body;
    write_i32(out, verb);
    write_i32(out, 1);
    write_i32(out, 0);
    for (int block = 0; block < 2; block++) {
        write_bytes(out, block ? "SPXI" : "SPXU", 4);
        write_i32(out, 1);
        write_u32(out, 12 + (block ? (uint32_t)input.length : 0));
    }
    write_slice(out, input);
    scripted_call(client, FAP_SPI, 0);
}
