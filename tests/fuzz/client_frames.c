/* Whatever one client sends, the queue manager goes on serving another. The first byte chooses how
 * the rest arrives. */
#include "base/check.h"
#include "fakes/lean_disk.h"
#include "fakes/scripted_client.h"
#include "mq/reasons.h"

enum {
    FROM_OWN_SOCKET = 0x01,
    FROM_AFAR = 0x02,
    ALL_AT_ONCE = 0x04,
    UNREAD = 0x08,
    THEN_STOP = 0x10,
    LONG_MESSAGE = 0x20,
    THEN_STOP_CHANNEL = 0x40,
    THEN_SILENCE = 0x80,
};

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static struct sim_disk *prepared;

int LLVMFuzzerInitialize(int *argc __attribute__((unused)), char ***argv __attribute__((unused)))
{
    struct world *world = world_new(1);
    world->segment_bytes = LEAN_SEGMENT_BYTES;
    struct machine *machine = scripted_machine(world);
    struct scripted_client *client = scripted_connected(machine);
    for (int32_t handle = scripted_open(client, "Q"), i = 0; i < 2; i++) {
        scripted_put(client, handle, 0, slice_of_text("for the taking"));
        scripted_reply(client, FAP_MQPUT);
    }
    scripted_free(client);
    prepared = lean_disk_from(machine);
    world_free(world);
    return 0;
}

/* More than a link takes at once, and first on its queue. */
static void put_long_message(struct scripted_client *client)
{
    static const uint8_t data[LINK_BACKLOG_MAX + LINK_UNIT_MAX];
    scripted_mqsc(client->endpoint->other->machine, "ALTER QLOCAL(Q) DEFPRTY(1)");
    scripted_put(client, scripted_open(client, "Q"), 0, slice_of(data, sizeof data));
    REQUIRE(scripted_reply(client, FAP_MQPUT).reason == MQRC_NONE);
}

static void feed(struct scripted_client *client, struct reader in, bool all_at_once)
{
    struct fap_segment segment;
    while (!all_at_once && fap_segment_read(in.rest, &segment) == FAP_PARSED) {
        endpoint_send(client->endpoint, read_slice(&in, segment.length));
        world_settle(client->endpoint->world);
    }
    endpoint_send(client->endpoint, in.rest);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct reader in = reader_of(slice_of(bytes, length));
    uint8_t how = read_u8(&in);
    struct world *world = world_new(2);
    world->segment_bytes = LEAN_SEGMENT_BYTES;
    struct machine *machine = machine_with_disk(world, "QM1", sim_disk_clone(prepared, 1));
    REQUIRE(machine_start(machine));
    struct scripted_client *bystander = scripted_dial(machine, NULL);
    bystander->terms.heartbeat_s = 0;
    REQUIRE(scripted_negotiate(bystander) == 0 && scripted_connect(bystander) == MQRC_NONE);
    if (how & LONG_MESSAGE)
        put_long_message(bystander);

    const char *address = how & FROM_AFAR ? "192.0.2.1" : "127.0.0.1";
    struct scripted_client *client = scripted_dial(machine, how & FROM_OWN_SOCKET ? NULL : address);
    client->endpoint->not_reading = how & UNREAD;
    feed(client, in, how & ALL_AT_ONCE);
    if (how & THEN_STOP_CHANNEL)
        scripted_mqsc(machine, "STOP CHANNEL(APP)");
    world_advance(world, how & THEN_SILENCE ? 400000 : 30000);
    client->endpoint->not_reading = false;
    endpoint_wake(client->endpoint);

    scripted_call(bystander, FAP_MQCMIT, 0);
    REQUIRE(scripted_reply(bystander, FAP_MQCMIT).reason == MQRC_NONE);
    if (how & THEN_STOP) {
        machine_stop(machine, STOP_RECONNECT);
        world_advance(world, 60000);
        REQUIRE(!machine->node);
    }
    scripted_free(client);
    scripted_free(bystander);
    world_free(world);
    return 0;
}
