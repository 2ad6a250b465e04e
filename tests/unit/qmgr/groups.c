/* Groups and segments, on put and on get. */
#include "qmgr/groups.h"
#include "unit/qmgr/programs.h"

enum {
    IN = MQMF_MSG_IN_GROUP,
    LAST = MQMF_LAST_MSG_IN_GROUP,
    PIECE = MQMF_SEGMENT,
    END = MQMF_LAST_SEGMENT,
    LOGICAL = MQGMO_LOGICAL_ORDER,
    WHOLE = MQGMO_LOGICAL_ORDER | MQGMO_ALL_MSGS_AVAILABLE,
};

static struct mqmd part(const char *group, int32_t number, int32_t offset, int32_t flags)
{
    struct mqmd md = mqmd_default;
    md.persistence = MQPER_PERSISTENT;
    md.group_id = id_of(group);
    md.sequence_number = number;
    md.offset = offset;
    md.flags = flags;
    return md;
}

static void arrive(struct mqmd md, const char *text)
{
    put_directly("Q", md, text);
    world_settle(world);
}

static void expect_place(struct program *p, int32_t number, int32_t offset)
{
    assert_int_equal(got(p)->sequence_number, number);
    assert_int_equal(got(p)->offset, offset);
}

TEST(logical_order_numbers_what_is_put)
{
    struct program *p = using("Q");
    ok(put_with(p, LOGICAL, "one", flags = IN));
    struct mq_id group = got(p)->group_id;
    expect(put(p, LOGICAL, "x"), MQRC_INCOMPLETE_GROUP);
    expect(put_with(p, LOGICAL | MQPMO_SYNCPOINT, "x", flags = IN), MQRC_INCONSISTENT_UOW);
    prepare_put(p, LOGICAL, "x")->flags = IN;
    expect((got(p)->persistence = 0, perform(p, mqi_put)), MQRC_INCONSISTENT_PERSISTENCE);
    expect(put_with(p, LOGICAL, "", flags = LAST | PIECE), MQRC_SEGMENT_LENGTH_ZERO);
    ok(put_with(p, LOGICAL, "tw", flags = LAST | PIECE));
    expect_place(p, 2, 0);
    expect(put_with(p, LOGICAL, "x", flags = LAST), MQRC_INCOMPLETE_MSG);
    ok(put_with(p, LOGICAL, "o", flags = LAST | END));
    expect_place(p, 2, 2);
    assert_true(mq_id_equal(&got(p)->group_id, &group));
    ok(put_with(p, LOGICAL, "x", flags = PIECE));
    assert_false(mq_id_equal(&got(p)->group_id, &group));
    expect(put_with(p, LOGICAL, "x", flags = IN | END), MQRC_INCOMPLETE_MSG);
    expect(put(p, 0, "stray"), MQRC_INCOMPLETE_MSG);
    assert_int_equal(p->app.call.completion, MQCC_WARNING);
    ok(put_with(p, LOGICAL, "x", flags = IN));
    expect(call(p, mqi_close, 0), MQRC_INCOMPLETE_GROUP);
    expect_all(using("Q"), WHOLE | MQGMO_COMPLETE_MSG, "one two stray");
}

TEST(numbers_that_the_putter_gives_are_checked_and_can_resume_a_group)
{
    struct program *p = using("Q");
    *prepare_put(p, 0, "x") = part("g", 0, 0, IN);
    expect(perform(p, mqi_put), MQRC_MSG_SEQ_NUMBER_ERROR);
    *prepare_put(p, 0, "x") = part("g", 1, -1, PIECE);
    expect(perform(p, mqi_put), MQRC_OFFSET_ERROR);
    *prepare_put(p, 0, "x") = part("g", 1, 0, PIECE);
    expect((got(p)->type = MQMT_REPORT, perform(p, mqi_put)), MQRC_ORIGINAL_LENGTH_ERROR);
    *prepare_put(p, 0, "x") = part("g", 7, 0, IN);
    ok(perform(p, mqi_put));
    ok(put_with(p, LOGICAL, "x", flags = LAST));
    expect_place(p, 8, 0);
    assert_string_equal((const char *)got(p)->group_id.bytes, "g");
}

TEST(a_backout_takes_a_putter_back_in_its_group)
{
    struct program *p = using("Q");
    ok(put_with(p, LOGICAL | MQPMO_SYNCPOINT, "1", flags = IN));
    commit(p);
    ok(put_with(p, LOGICAL | MQPMO_SYNCPOINT, "undone", flags = LAST));
    ok(put_with(p, LOGICAL | MQPMO_SYNCPOINT, "undone", flags = IN));
    back_out(p);
    back_out(p);
    ok(put_with(p, LOGICAL | MQPMO_SYNCPOINT, "2", flags = LAST));
    commit(p);
    back_out(p);
    ok(put(p, LOGICAL, "alone"));
    expect_all(p, WHOLE, "1 2 alone");
}

TEST(a_group_comes_in_sequence_at_the_place_of_its_first_message)
{
    arrive(part("a", 3, 0, LAST), "a3");
    arrive(part("b", 1, 0, IN), "b1");
    arrive(mqmd_default, "x");
    arrive(part("a", 1, 0, IN), "a1");
    arrive(part("b", 2, 0, LAST), "b2");
    arrive(mqmd_default, "y");
    arrive(part("a", 2, 0, IN), "a2");
    struct program *p = using("Q");
    expect_all(p, MQGMO_BROWSE_NEXT, "a3 b1 x a1 b2 y a2");
    expect(get(p, MQGMO_BROWSE_NEXT | LOGICAL), MQRC_INCONSISTENT_BROWSE);
    expect_get(p, MQGMO_BROWSE_FIRST | LOGICAL, "b1");
    expect_all(p, MQGMO_BROWSE_NEXT | LOGICAL, "b2 x a1 a2 a3 y");
    expect_get(p, MQGMO_BROWSE_FIRST | LOGICAL, "b1");
    expect_get(p, MQGMO_BROWSE_FIRST | LOGICAL, "b1");
    expect_all(p, LOGICAL, "b1 b2 x a1 a2 a3 y");
}

TEST(in_mid_group_only_the_next_message_will_do)
{
    struct program *p = using("Q");
    arrive(part("a", 1, 0, IN), "a1");
    arrive(part("a", 3, 0, LAST), "a3");
    arrive(mqmd_default, "x");
    expect_all(p, LOGICAL, "a1");
    expect_get(p, MQGMO_BROWSE_FIRST | LOGICAL, "x");
    await(p, LOGICAL);
    arrive(mqmd_default, "y");
    assert_false(p->app.finished);
    arrive(part("a", 2, 0, IN), "a2");
    expect_text(p, "a2");

    expect(get(p, LOGICAL | MQGMO_SYNCPOINT), MQRC_INCONSISTENT_UOW);
    static const int32_t matches[] = {MQMO_MATCH_GROUP_ID, MQMO_MATCH_MSG_SEQ_NUMBER,
                                      MQMO_MATCH_OFFSET, MQMO_MATCH_CORREL_ID};
    for (size_t i = 0; i < ARRAY_LENGTH(matches); i++) {
        prepare(p, LOGICAL)->match_options = matches[i];
        *got(p) = part("b", 9, 9, 0);
        got(p)->correlation_id = id_of("other");
        expect(perform(p, mqi_get), MQRC_MATCH_OPTIONS_ERROR);
    }
    prepare(p, LOGICAL)->buffer_length = 1;
    expect(perform(p, mqi_get), MQRC_TRUNCATED_MSG_FAILED);
    expect_all(p, LOGICAL, "a3 x y");
}

TEST(leaving_a_group_warns_and_a_get_by_number_resumes_it)
{
    struct program *p = using("Q");
    arrive(mqmd_default, "x");
    for (int32_t number = 4; number > 0; number--)
        arrive(part("a", number, 0, number == 4 ? LAST : IN), (char[]){(char)('0' + number), 0});
    prepare(p, LOGICAL)->match_options = MQMO_MATCH_GROUP_ID;
    got(p)->group_id = id_of("a");
    ok(perform(p, mqi_get));
    expect_text(p, "1");
    expect(get(p, 0), MQRC_INCOMPLETE_GROUP);
    expect_text(p, "x");
    prepare(p, 0)->match_options = MQMO_MATCH_GROUP_ID | MQMO_MATCH_MSG_SEQ_NUMBER;
    *got(p) = part("a", 2, 0, 0);
    ok(perform(p, mqi_get));
    expect_get(p, LOGICAL, "3");
    expect(call(p, mqi_close, 0), MQRC_INCOMPLETE_GROUP);
}

TEST(a_backout_takes_a_getter_back_in_its_group)
{
    struct program *p = using("Q");
    arrive(part("a", 1, 0, IN), "a1");
    arrive(part("b", 1, 0, IN), "b1");
    arrive(part("a", 2, 0, LAST), "a2");
    expect_get(p, LOGICAL | MQGMO_SYNCPOINT, "a1");
    back_out(p);
    expect_get(p, LOGICAL | MQGMO_SYNCPOINT, "a1");
    commit(p);
    expect_all(p, LOGICAL | MQGMO_SYNCPOINT, "a2 b1");
    back_out(p);
    expect_all(p, LOGICAL | MQGMO_SYNCPOINT, "a2 b1");
}

TEST(a_group_is_not_begun_until_all_of_it_is_committed)
{
    struct program *p = using("Q");
    struct program *putter = using("Q");
    struct mqmd first = part("a", 1, 0, IN);
    first.correlation_id = id_of("c");
    arrive(first, "a1");
    arrive(part("a", 3, 0, LAST), "a3");
    arrive(part("a", 2, 0, IN | PIECE), "a2");
    arrive(mqmd_default, "x");
    expect_all(p, WHOLE, "x");
    prepare(p, WHOLE)->match_options = MQMO_MATCH_CORREL_ID;
    got(p)->correlation_id = first.correlation_id;
    begin_waiting(p);
    *prepare_put(putter, MQPMO_SYNCPOINT, "+") = part("a", 2, 2, IN | END);
    ok(perform(putter, mqi_put));
    assert_false(p->app.finished);
    expect(group_wholeness(queue_next(queue_named("Q"), 0)), GROUP_INCOMPLETE);
    commit(putter);
    expect_text(p, "a1");
    expect_all(putter, MQGMO_ALL_MSGS_AVAILABLE, "");
    expect_all(p, WHOLE, "a2 + a3");
}

TEST(segments_come_singly_or_joined_once_all_are_there)
{
    arrive(part("m", 1, 5, END), "");
    arrive(part("m", 1, 3, PIECE), "lo");
    arrive(part("n", 1, 0, PIECE), "never");
    cut_power();
    struct program *p = using("Q");
    struct program *browser = using("Q");
    expect_all(p, MQGMO_COMPLETE_MSG, "");
    await(browser, MQGMO_BROWSE_FIRST | MQGMO_ALL_SEGMENTS_AVAILABLE);
    arrive(part("m", 1, 0, PIECE), "hel");
    expect_text(browser, "");
    expect(get(browser, MQGMO_BROWSE_MSG_UNDER_CURSOR | MQGMO_COMPLETE_MSG),
           MQRC_INVALID_MSG_UNDER_CURSOR);
    expect_all(browser, MQGMO_BROWSE_NEXT | MQGMO_ALL_SEGMENTS_AVAILABLE, "lo hel");
    expect_get(browser, MQGMO_BROWSE_MSG_UNDER_CURSOR | MQGMO_COMPLETE_MSG, "hello");

    expect_get(p, LOGICAL | MQGMO_ALL_SEGMENTS_AVAILABLE | MQGMO_SYNCPOINT, "hel");
    expect(get(p, LOGICAL | MQGMO_COMPLETE_MSG | MQGMO_SYNCPOINT), MQRC_INCOMPLETE_MSG);
    expect_get(p, LOGICAL | MQGMO_ALL_SEGMENTS_AVAILABLE | MQGMO_SYNCPOINT, "lo");
    back_out(p);
    prepare(p, MQGMO_COMPLETE_MSG)->buffer_length = 4;
    expect(perform(p, mqi_get), MQRC_TRUNCATED_MSG_FAILED);
    expect_get(p, MQGMO_COMPLETE_MSG, "hello");
    assert_int_equal(got(p)->flags, 0);
    assert_int_equal(got(p)->backout_count, 1);
    expect_all(p, 0, "never");
}

TEST(joining_stops_at_a_segment_in_another_character_set)
{
    struct program *p = using("Q");
    struct mqmd odd = part("m", 1, 2, END);
    odd.ccsid = 819;
    arrive(part("m", 1, 0, PIECE), "a");
    arrive(part("m", 1, 1, PIECE), "b");
    arrive(odd, "c");
    expect(get(p, LOGICAL | MQGMO_COMPLETE_MSG), MQRC_INCONSISTENT_CCSIDS);
    expect_text(p, "ab");
    assert_int_equal(got(p)->flags, PIECE);
    expect_all(p, LOGICAL, "c");
}

TEST(joining_is_bounded_in_length_and_in_segments)
{
    struct program *p = using("Q");
    struct mqmd report = part("r", 1, 0, PIECE);
    report.type = MQMT_REPORT;
    report.original_length = MQ_MESSAGE_LENGTH_MAX;
    arrive(report, "x");
    arrive(part("r", 1, MQ_MESSAGE_LENGTH_MAX, END), "x");
    expect(get(p, MQGMO_COMPLETE_MSG), MQRC_DATA_LENGTH_ERROR);
    expect_all(p, 0, "x x");

    report.original_length = 3;
    arrive(report, "a");
    arrive(part("r", 1, 3, END), "b");
    mqsc("ALTER QMGR MAXUMSGS(1)");
    expect(get(p, MQGMO_COMPLETE_MSG), MQRC_SYNCPOINT_LIMIT_REACHED);
    mqsc("ALTER QMGR MAXUMSGS(2)");
    ok(get(p, MQGMO_COMPLETE_MSG | MQGMO_SYNCPOINT));
    assert_true(slice_equal(p->app.call.message.data, slice_of("a\0\0b", 4)));
}

TEST(a_message_with_an_expired_segment_is_passed_over)
{
    struct mqmd brief = part("m", 1, 1, END);
    brief.expiry = 1;
    arrive(part("m", 1, 0, PIECE), "a");
    arrive(brief, "b");
    arrive(mqmd_default, "x");
    world_advance(world, 100);
    expect_all(using("Q"), MQGMO_COMPLETE_MSG, "x");
    expect_depth("Q", 1);
}

TEST(two_getters_of_one_segmented_message_do_not_share_it)
{
    struct program *getters[] = {using("Q"), using("Q")};
    await(getters[0], MQGMO_COMPLETE_MSG);
    await(getters[1], MQGMO_COMPLETE_MSG);
    arrive(part("m", 1, 0, PIECE), "a");
    arrive(part("m", 1, 1, PIECE), "b");
    arrive(part("m", 1, 2, END), "c");
    assert_true(getters[0]->app.finished != getters[1]->app.finished);
    expect_text(getters[getters[1]->app.finished], "abc");
}

TEST(a_group_id_may_be_used_again_and_numbers_may_be_nonsense)
{
    arrive(part("", 1, 0, IN), "none");
    arrive(part("z", INT32_MAX, INT32_MAX, IN | PIECE), "far");
    arrive(part("y", -5, -5, IN | PIECE), "");
    for (int round = 0; round < 2; round++) {
        arrive(part("a", 1, 0, IN), round ? "c" : "a");
        arrive(part("a", 2, 0, LAST), round ? "d" : "b");
    }
    arrive(part("a", 5, 0, IN), "stray");
    cut_power();
    expect_all(using("Q"), WHOLE, "a b c d");
}

static void put_in_numbered_group(int group, int32_t number, int32_t flags)
{
    char name[16];
    text_format(name, sizeof name, "%d", group);
    struct mqmd md = part(name, number, 0, flags);
    md.persistence = MQPER_NOT_PERSISTENT;
    put_directly("Q", md, name);
}

TEST(unfinished_groups_are_passed_once_and_not_in_one_turn)
{
    struct program *p = using("Q");
    for (int group = 0; group < 8000; group++)
        put_in_numbered_group(group, 1, IN);
    queue_named("Q")->watched = true;
    expect(group_wholeness(queue_next(queue_named("Q"), 0)), GROUP_UNKNOWN_YET);
    prepare(p, WHOLE);
    assert_in_range(turns_for(p, mqi_get), 8, 30);
    expect(p->app.call.reason, MQRC_NO_MSG_AVAILABLE);
    for (int group = 0; group < 20; group++) {
        put_in_numbered_group(group, 2, LAST);
        for (int step = 0; step < 3; step++) {
            prepare(p, WHOLE);
            assert_in_range(turns_for(p, mqi_get), 1, cache_bytes ? 4 : 1);
            expect(p->app.call.reason, step < 2 ? MQRC_NONE : MQRC_NO_MSG_AVAILABLE);
        }
    }
}

TEST(a_very_large_group_is_found_when_its_first_message_comes_last)
{
    struct program *physical = using("Q");
    struct program *logical = using("Q");
    put_in_numbered_group(2, 1, IN);
    for (int32_t number = 1500; number > 1; number--)
        put_in_numbered_group(1, number, number == 1500 ? LAST : IN);
    await(physical, MQGMO_BROWSE_FIRST | MQGMO_ALL_MSGS_AVAILABLE);
    await(logical, MQGMO_BROWSE_FIRST | WHOLE);
    put_in_numbered_group(1, 1, IN);
    ok(application_wait(&physical->app));
    ok(application_wait(&logical->app));
    expect_place(physical, 1500, 0);
    expect_place(logical, 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_QM1(logical_order_numbers_what_is_put),
        ON_QM1(numbers_that_the_putter_gives_are_checked_and_can_resume_a_group),
        ON_QM1(a_backout_takes_a_putter_back_in_its_group),
        ON_QM1(a_group_comes_in_sequence_at_the_place_of_its_first_message),
        ON_QM1(in_mid_group_only_the_next_message_will_do),
        ON_QM1(leaving_a_group_warns_and_a_get_by_number_resumes_it),
        ON_QM1(a_backout_takes_a_getter_back_in_its_group),
        ON_QM1(a_group_is_not_begun_until_all_of_it_is_committed),
        ON_QM1(segments_come_singly_or_joined_once_all_are_there),
        ON_QM1(joining_stops_at_a_segment_in_another_character_set),
        ON_QM1(joining_is_bounded_in_length_and_in_segments),
        ON_QM1(a_message_with_an_expired_segment_is_passed_over),
        ON_QM1(two_getters_of_one_segmented_message_do_not_share_it),
        ON_QM1(a_group_id_may_be_used_again_and_numbers_may_be_nonsense),
        ON_QM1(unfinished_groups_are_passed_once_and_not_in_one_turn),
        ON_QM1(a_very_large_group_is_found_when_its_first_message_comes_last),
    };
    return run_warm_and_cold(tests);
}
