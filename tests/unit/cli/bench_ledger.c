#include "cli/bench_ledger.h"

#include "unit/unit.h"

enum {
    SENDERS = 2,
    EACH = 20,
    SIZE = 100,
};

static struct bench_ledger ledger;
static struct writer message;
static uint64_t reached[SENDERS];

static int send_all(void **state)
{
    (void)state;
    bench_ledger_open(&ledger, 7, SENDERS, SIZE);
    memset(reached, 0, sizeof reached);
    for (uint32_t sender = 0; sender < SENDERS; sender++) {
        bench_ledger_issue(&ledger, sender, EACH);
        bench_ledger_confirm(&ledger, sender);
    }
    return 0;
}

static int close_ledger(void **state)
{
    (void)state;
    bench_ledger_close(&ledger);
    writer_free(&message);
    return 0;
}

static void compose(uint32_t sender, uint64_t number)
{
    bench_ledger_compose(&ledger, (struct stamp){sender, number, 1000 + (int64_t)number}, &message);
}

static bool check(void)
{
    return bench_ledger_check(&ledger, reached, writer_slice(&message), &(struct stamp){0});
}

static void receive(uint32_t sender, uint64_t first, uint64_t end)
{
    for (uint64_t number = first; number < end; number++) {
        compose(sender, number);
        struct stamp stamp;
        assert_true(bench_ledger_check(&ledger, reached, writer_slice(&message), &stamp));
        assert_int_equal(stamp.time_ns, 1000 + number);
        assert_int_equal(message.length, SIZE);
    }
}

#define expect_verdict(...)                                                                        \
    do {                                                                                           \
        struct bench_verdict given = bench_ledger_verdict(&ledger);                                \
        struct bench_verdict wanted = {.sent = (uint64_t)SENDERS * EACH, __VA_ARGS__};             \
        assert_memory_equal(&given, &wanted, sizeof given);                                        \
    } while (0)

TEST(what_has_not_come_back_is_lost_wherever_it_stood)
{
    expect_verdict(.lost = 40);
    receive(0, 1, EACH);
    receive(1, 0, 8);
    receive(1, 9, EACH - 1);
    expect_verdict(.lost = 3);
}

TEST(a_second_copy_does_not_make_up_for_a_loss)
{
    receive(0, 0, EACH);
    receive(1, 0, EACH - 1);
    assert_false(check());
    expect_verdict(.lost = 1, .doubled = 1);
}

TEST(order_is_judged_for_each_sender_and_reader)
{
    receive(1, 0, EACH);
    receive(0, 10, EACH);
    receive(0, 0, 2);
    memset(reached, 0, sizeof reached);
    receive(0, 2, 10);
    expect_verdict(.out_of_order = 2);
}

TEST(any_changed_bit_or_length_is_damage)
{
    compose(1, 5);
    for (size_t bit = 0; bit < (size_t)SIZE * 8; bit++) {
        message.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_false(check());
        message.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    write_u8(&message, 0);
    assert_false(check());
    for (message.length = 0; message.length < SIZE; message.length++)
        assert_false(check());
    assert_true(check());
    expect_verdict(.lost = 39, .damaged = SIZE * 8 + 1 + SIZE);
}

TEST(a_body_behind_another_stamp_is_damage)
{
    uint8_t body[SIZE - STAMP_BYTES];
    compose(0, 1);
    memcpy(body, message.bytes + STAMP_BYTES, sizeof body);
    compose(0, 2);
    memcpy(message.bytes + STAMP_BYTES, body, sizeof body);
    assert_false(check());
    expect_verdict(.lost = 40, .damaged = 1);
}

TEST(a_message_that_was_never_sent_is_damage_and_one_in_doubt_may_come_or_not)
{
    compose(0, EACH);
    assert_false(check());
    compose(SENDERS, 0);
    assert_false(check());
    assert_int_equal(bench_ledger_issue(&ledger, 0, 2), EACH);
    receive(0, 0, EACH + 1);
    receive(1, 0, EACH);
    expect_verdict(.damaged = 2);
}

#define AFTER_SENDING(test) cmocka_unit_test_setup_teardown(test, send_all, close_ledger)

int main(void)
{
    const struct CMUnitTest tests[] = {
        AFTER_SENDING(what_has_not_come_back_is_lost_wherever_it_stood),
        AFTER_SENDING(a_second_copy_does_not_make_up_for_a_loss),
        AFTER_SENDING(order_is_judged_for_each_sender_and_reader),
        AFTER_SENDING(any_changed_bit_or_length_is_damage),
        AFTER_SENDING(a_body_behind_another_stamp_is_damage),
        AFTER_SENDING(a_message_that_was_never_sent_is_damage_and_one_in_doubt_may_come_or_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
