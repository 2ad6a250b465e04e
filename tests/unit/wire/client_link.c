/* Negotiation, and the limits that keep one client from harming others. */
#include "unit/wire/client_fixture.h"

#include "base/text.h"
#include "wire/client_link.h"

enum {
    MEGABYTE = 1 << 20
};

static struct writer pattern(size_t length)
{
    struct writer data = {0};
    for (uint32_t word = 0; data.length < length; word++)
        write_u32(&data, word);
    return data;
}

TEST(only_loopback_is_offered_the_level_with_plain_passwords)
{
    static const struct {
        const char *address;
        int level;
    } cases[] = {{"127.0.0.1", 12}, {"127.9.9.9", 12}, {"::1", 12},
                 {"192.0.2.1", 17}, {"12.7.0.1", 17},  {"::1:1", 17}};
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct scripted_client *client = scripted_dial(machine, cases[i].address);
        client->terms.level = 18;
        assert_int_equal(scripted_negotiate(client), 0);
        assert_int_equal(client->terms.level, cases[i].level);
        assert_int_equal(client->terms.heartbeat_s, 300);
        assert_int_equal(client->terms.conversations, 10);
        assert_int_equal(client->terms.message_max, 4 * MEGABYTE);
        assert_int_equal(scripted_connect(client), MQRC_NONE);
        scripted_free(client);
    }
}

TEST(long_messages_pass_in_either_byte_order_and_in_small_segments)
{
    struct writer data = pattern(MEGABYTE);
    world->split_deliveries = true;
    for (int variant = 0; variant < 4; variant++) {
        struct scripted_client *client = scripted_dial(machine, "127.0.0.1");
        client->big_endian = variant & 1;
        client->terms.conversations = variant & 2;
        client->terms.segment_max = FAP_SEGMENT_MIN + 1;
        assert_int_equal(scripted_negotiate(client), 0);
        assert_int_equal(scripted_connect(client), MQRC_NONE);
        int32_t handle = scripted_open(client, "Q");
        put_data(client, handle, writer_slice(&data));
        scripted_get(client, handle, 0);
        assert_int_equal(scripted_reply(client, FAP_MQGET).reason, MQRC_NONE);
        assert_int_equal(client->header.big_endian, client->big_endian);
        expect_data(client, writer_slice(&data));
        scripted_free(client);
    }
    writer_free(&data);
}

TEST(offers_that_cannot_be_served_are_refused_at_once)
{
    static const int32_t statuses[] = {FAP_NO_CHANNEL, FAP_WRONG_CHANNEL_TYPE, FAP_PROTOCOL_ERROR,
                                       FAP_PROTOCOL_ERROR};
    for (size_t i = 0; i < ARRAY_LENGTH(statuses); i++) {
        struct scripted_client *client = scripted_dial(machine, "127.0.0.1");
        TEXT_COPY(client->terms.channel, i == 0 ? "NO\nSUCH" : "APP");
        client->terms.capabilities &= i == 1 ? ~(uint32_t)FAP_CAN_MQI : ~0U;
        client->terms.level = i == 2 ? 8 : 17;
        client->terms.segment_max = i == 3 ? 40 : FAP_SEGMENT_MAX;
        assert_int_equal(scripted_negotiate(client), statuses[i]);
        assert_true(is_closed(client));
        scripted_free(client);
    }
    assert_true(machine_logged(machine, "on channel 'NO\\x0ASUCH' was refused"));
}

TEST(nothing_but_connecting_keeps_a_socket_open)
{
    struct scripted_client *mute = scripted_dial(machine, "127.0.0.1");
    struct scripted_client *chatty = scripted_dial(machine, "127.0.0.1");
    struct scripted_client *connected = scripted_connected(machine);
    scripted_negotiate(chatty);
    world_advance(world, CLIENT_CONNECT_MS - 1);
    scripted_call(chatty, FAP_MQCMIT, 0);
    assert_int_equal(scripted_reply(chatty, FAP_MQCMIT).reason, MQRC_HCONN_ERROR);
    assert_false(is_closed(mute));
    world_advance(world, 1);
    assert_true(is_closed(mute) && is_closed(chatty) && !is_closed(connected));

    scripted_call(connected, FAP_MQDISC, 0);
    world_advance(world, CLIENT_CONNECT_MS + 1);
    assert_true(is_closed(connected));
    scripted_free(mute);
    scripted_free(chatty);
    scripted_free(connected);
}

TEST(little_is_held_for_a_client_that_has_not_connected)
{
    struct scripted_client *client = scripted_dial(machine, "127.0.0.1");
    scripted_negotiate(client);
    for (uint32_t id = 3; id < 9; id += 2) {
        assert_false(is_closed(client));
        scripted_start_conversation(client, id);
        write_repeated(&client->body, 0, 30000);
        scripted_segment(client, FAP_MQPUT, FAP_FIRST);
    }
    assert_true(is_closed(client));
    assert_true(machine_logged(machine, "too much before it had connected"));
    scripted_free(client);
}

TEST(a_client_that_is_to_be_refused_cannot_start_many_conversations)
{
    struct scripted_client *client = scripted_dial(machine, "127.0.0.1");
    TEXT_COPY(client->terms.channel, "NO.SUCH");
    fap_initial_data_write(&client->body, &client->terms);
    struct writer offer = {0};
    size_t start = fap_segment_begin(
        &offer, &(struct fap_header){.form = FAP_PLAIN, .type = FAP_INITIAL_DATA});
    offer.bytes[offer.length - 4] = 0; /* another CCSID, which puts off the refusal */
    write_slice(&offer, writer_slice(&client->body));
    fap_segment_end(&offer, start);
    endpoint_send(client->endpoint, writer_slice(&offer));
    writer_free(&offer);
    client->body.length = 0;
    assert_int_equal(scripted_read(client), FAP_INITIAL_DATA);

    assert_int_equal(scripted_negotiate(client), 0);
    assert_int_equal(client->terms.conversations, 1);
    assert_int_equal(scripted_connect(client), MQRC_UNKNOWN_CHANNEL_NAME);
    scripted_free(client);
}

TEST(conversations_end_at_sharecnv)
{
    scripted_mqsc(machine, "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) SHARECNV(2)");
    struct scripted_client *client = scripted_connected(machine);
    scripted_start_conversation(client, 3);
    assert_int_equal(scripted_connect(client), MQRC_NONE);
    scripted_start_conversation(client, 5);
    assert_int_equal(scripted_connect(client), MQRC_MAX_CONNS_LIMIT_REACHED);
    for (uint32_t id = 7; !is_closed(client); id += 2) {
        assert_true(id < 100);
        scripted_start_conversation(client, id);
    }
    scripted_free(client);
}

TEST(a_put_beyond_the_agreed_length_fails_and_the_connection_goes_on)
{
    scripted_mqsc(machine, "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MAXMSGL(1000)");
    struct scripted_client *client = scripted_connected(machine);
    int32_t handle = scripted_open(client, "Q");
    struct writer data = pattern(MEGABYTE);
    static const size_t lengths[] = {1001, MEGABYTE};
    for (size_t i = 0; i < ARRAY_LENGTH(lengths); i++) {
        scripted_put(client, handle, 0, slice_of(data.bytes, lengths[i]));
        assert_int_equal(scripted_reply(client, FAP_MQPUT).reason, MQRC_DATA_LENGTH_ERROR);
    }
    put_data(client, handle, slice_of(data.bytes, 1000));
    assert_int_equal(status_of("Q").depth, 1);
    writer_free(&data);
    scripted_free(client);
}

static struct client_link *server_side(const struct scripted_client *client)
{
    return CONTAINER_OF(client->endpoint->other->link.handler, struct client_link, handler);
}

TEST(a_long_put_is_refused_while_too_much_is_arriving)
{
    struct scripted_client *client = scripted_connected(machine);
    int32_t handle = scripted_open(client, "Q");
    struct writer data = pattern(MEGABYTE);
    uint64_t *arriving = &server_side(client)->service->arriving_bytes;
    *arriving = CLIENT_ARRIVING_BYTES_MAX;
    scripted_put(client, handle, 0, writer_slice(&data));
    assert_int_equal(scripted_reply(client, FAP_MQPUT).reason, MQRC_STORAGE_NOT_AVAILABLE);
    put_data(client, handle, slice_of_text("short"));
    *arriving -= CLIENT_ARRIVING_BYTES_MAX;
    assert_int_equal(*arriving, 0);

    server_side(client)->arriving_bytes = CLIENT_LINK_ARRIVING_BYTES_MAX;
    scripted_put(client, handle, 0, writer_slice(&data));
    assert_int_equal(scripted_reply(client, FAP_MQPUT).reason, MQRC_STORAGE_NOT_AVAILABLE);
    server_side(client)->arriving_bytes -= CLIENT_LINK_ARRIVING_BYTES_MAX;
    put_data(client, handle, writer_slice(&data));
    writer_free(&data);
    scripted_free(client);
}

TEST(conversations_end_at_the_limit_for_all_sockets)
{
    struct scripted_client *client = scripted_connected(machine);
    size_t *connected = &server_side(client)->service->connected_count;
    *connected += CLIENT_CONVERSATIONS_MAX - 1;
    scripted_start_conversation(client, 3);
    assert_int_equal(scripted_connect(client), MQRC_MAX_CONNS_LIMIT_REACHED);
    *connected -= 1;
    assert_int_equal(scripted_connect(client), MQRC_NONE);
    scripted_free(client);
}

TEST(little_is_held_for_a_client_that_does_not_read)
{
    struct scripted_client *client = scripted_connected(machine);
    int32_t handle = scripted_open(client, "Q");
    struct writer data = pattern(3 * (size_t)MEGABYTE);
    put_data(client, handle, writer_slice(&data));
    client->endpoint->not_reading = true;
    scripted_get(client, handle, MQGMO_SYNCPOINT);
    for (int i = 0; i < 20000; i++) {
        scripted_segment(client, FAP_HEARTBEAT, FAP_WHOLE | FAP_CONFIRM);
        if (i > 10000)
            scripted_call(client, FAP_MQCMIT, 0);
    }
    assert_int_equal(status_of("Q").depth, 0);
    assert_true(server_side(client)->link->output.length < 2 * LINK_BACKLOG_MAX + 100);
    assert_true(server_side(client)->waiting_bytes < CLIENT_WAITING_BYTES_MAX + 1000);

    world_advance(world, (300 + 60) * INT64_C(1000));
    assert_int_equal(status_of("Q").depth, 1);
    writer_free(&data);
    scripted_free(client);
}

TEST(a_long_message_shares_the_socket_with_other_conversations)
{
    struct scripted_client *client = scripted_connected(machine);
    int32_t handle = scripted_open(client, "Q");
    struct writer data = pattern(3 * (size_t)MEGABYTE);
    put_data(client, handle, writer_slice(&data));
    scripted_start_conversation(client, 3);
    scripted_connect(client);

    client->endpoint->not_reading = true;
    client->conversation = 1;
    scripted_get(client, handle, 0);
    world_settle(world);
    client->conversation = 3;
    scripted_call(client, FAP_MQCMIT, 0);
    world_settle(world);
    client->endpoint->not_reading = false;
    endpoint_wake(client->endpoint);
    assert_int_equal(scripted_read(client), FAP_MQCMIT + FAP_REPLY);
    assert_int_equal(scripted_read(client), FAP_MQGET + FAP_REPLY);
    writer_free(&data);
    scripted_free(client);
}

TEST(a_silent_client_is_asked_and_then_dropped_with_its_gets_backed_out)
{
    scripted_mqsc(machine, "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) HBINT(10)");
    struct scripted_client *client = scripted_connected(machine);
    int32_t handle = scripted_open(client, "Q");
    put_data(client, handle, slice_of_text("held"));
    scripted_get(client, handle, MQGMO_SYNCPOINT);
    scripted_reply(client, FAP_MQGET);
    for (int i = 0; i < 3; i++) {
        world_advance(world, 9999);
        assert_int_equal(scripted_read(client), 0);
        world_advance(world, 1);
        assert_int_equal(scripted_read(client), FAP_HEARTBEAT);
        assert_int_equal(client->header.form, FAP_CONTROL);
        scripted_segment(client, FAP_HEARTBEAT, FAP_WHOLE);
        assert_int_equal(scripted_read(client), 0);
    }
    world_advance(world, 19999);
    assert_int_equal(status_of("Q").depth, 0);
    world_advance(world, 1);
    assert_int_equal(status_of("Q").depth, 1);
    assert_true(is_closed(client));
    scripted_free(client);
}

TEST(an_idle_client_that_cannot_answer_is_left_alone)
{
    scripted_mqsc(machine, "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) HBINT(10) SHARECNV(0)");
    struct scripted_client *client = scripted_connected(machine);
    int32_t handle = scripted_open(client, "Q");
    world_advance(world, 100000);
    assert_int_equal(scripted_read(client), 0);
    scripted_get(client, handle, MQGMO_WAIT);
    world_advance(world, 10001);
    assert_int_equal(scripted_read(client), FAP_HEARTBEAT);
    assert_false(is_closed(client));
    world_advance(world, 10000);
    assert_true(is_closed(client));
    scripted_free(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(only_loopback_is_offered_the_level_with_plain_passwords),
        IN_WORLD(long_messages_pass_in_either_byte_order_and_in_small_segments),
        IN_WORLD(offers_that_cannot_be_served_are_refused_at_once),
        IN_WORLD(nothing_but_connecting_keeps_a_socket_open),
        IN_WORLD(little_is_held_for_a_client_that_has_not_connected),
        IN_WORLD(a_client_that_is_to_be_refused_cannot_start_many_conversations),
        IN_WORLD(conversations_end_at_sharecnv),
        IN_WORLD(a_put_beyond_the_agreed_length_fails_and_the_connection_goes_on),
        IN_WORLD(a_long_put_is_refused_while_too_much_is_arriving),
        IN_WORLD(conversations_end_at_the_limit_for_all_sockets),
        IN_WORLD(little_is_held_for_a_client_that_does_not_read),
        IN_WORLD(a_long_message_shares_the_socket_with_other_conversations),
        IN_WORLD(a_silent_client_is_asked_and_then_dropped_with_its_gets_backed_out),
        IN_WORLD(an_idle_client_that_cannot_answer_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
