/* Members are upgraded in turn, so the bytes of a released version never change. */
#include "unit/unit.h"

#include "wire/peer_codec.h"

#define BYTES(text) slice_of(text, sizeof(text) - 1)

static void assert_spelt(const struct frame *frame, struct slice expected)
{
    struct writer out = {0};
    peer_frame_write(&out, frame);
    struct reader in = reader_of(writer_slice(&out));
    assert_int_equal(read_u32(&in), expected.length);
    assert_int_equal(in.rest.length, expected.length);
    assert_memory_equal(in.rest.bytes, expected.bytes, expected.length);

    struct frame read;
    struct writer again = {0};
    size_t length = 0;
    assert_int_equal(peer_frame_read(writer_slice(&out), &read, &length), PEER_DECODED);
    peer_frame_write(&again, &read);
    assert_true(slice_equal(writer_slice(&again), writer_slice(&out)));
    writer_free(&again);
    writer_free(&out);
}

TEST(version_1_opens_and_ends_a_connection)
{
    assert_spelt(
        &(struct frame){FRAME_HELLO, .hello = {1, {"N", "I", 7}, "T", true, "R", 300, false}},
        BYTES("\1\1\1N\1I\7\1T\1\1R\xac\2\0"));
    struct welcome welcome = {
        {"N", "I", 7}, {{{1, 2}, 3, BYTES("")}, {{4, 5}, 6, BYTES("\4\5")}}, 1, 2, 3, 4};
    assert_spelt(&(struct frame){FRAME_WELCOME, .welcome = welcome},
                 BYTES("\2\1N\1I\7\1\2\3\0\4\5\6\2\4\5\1\2\3\4"));
    assert_spelt(&(struct frame){FRAME_GOODBYE, .goodbye = {true, false, "no"}},
                 BYTES("\3\1\0\2no"));
    assert_spelt(&(struct frame){.type = FRAME_PING}, BYTES("\4"));
    assert_spelt(&(struct frame){.type = FRAME_PONG}, BYTES("\5"));
    assert_spelt(&(struct frame){.type = FRAME_BUSY}, BYTES("\6"));
}

TEST(version_1_carries_messages)
{
    struct message_start start = {true, false, false, true, 5, "M", "Q", 6, 7};
    assert_spelt(&(struct frame){FRAME_MESSAGE, .message = start, .bytes = BYTES("x")},
                 BYTES("\7\1\0\0\1\5\1M\1Q\6\7x"));
    assert_spelt(&(struct frame){FRAME_MORE, .bytes = BYTES("x")}, BYTES("\10x"));
    assert_spelt(&(struct frame){FRAME_BATCH_END, .batch_end = {7, {2, 4}, {3, 5}, true}},
                 BYTES("\11\7\2\3\4\5\1"));
    assert_spelt(&(struct frame){FRAME_BATCH_ANSWER, .bytes = BYTES("x")}, BYTES("\12x"));
}

TEST(version_1_carries_the_repository)
{
    struct subscription name = {"K", NAME_QMGR, "N"};
    assert_spelt(&(struct frame){FRAME_ROLES, .bytes = BYTES("x")}, BYTES("\13x"));
    assert_spelt(&(struct frame){FRAME_FACT, .bytes = BYTES("x")}, BYTES("\14x"));
    assert_spelt(&(struct frame){FRAME_SUBSCRIBE, .subscription = name}, BYTES("\15\1K\1\1N"));
    assert_spelt(&(struct frame){FRAME_UNSUBSCRIBE, .subscription = name}, BYTES("\16\1K\1\1N"));
    assert_spelt(&(struct frame){FRAME_SUBSCRIBED, .subscription = name}, BYTES("\17\1K\1\1N"));
    assert_spelt(&(struct frame){FRAME_UNREACHABLE, .unreachable = {"T", "no"}},
                 BYTES("\20\1T\2no"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_opens_and_ends_a_connection),
        cmocka_unit_test(version_1_carries_messages),
        cmocka_unit_test(version_1_carries_the_repository),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
