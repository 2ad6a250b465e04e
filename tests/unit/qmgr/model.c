/* Random puts, gets, browses, commits, backouts and power cuts, against a model that is a plain
 * array and answers each get by looking at all of it. */
#include "unit/qmgr/programs.h"

enum {
    SEEDS = 24,
    STEPS = 700,
    PROGRAMS = 3,
    GROUPS_OPEN = 3,
    PARTS_MAX = 9,
    /* Each body is its message's index in three digits. */
    LENGTH = 3,
};

enum model_state {
    GONE,
    BEING_PUT,
    THERE,
    BEING_GOT,
};

struct model_message {
    enum model_state state;
    int owner;
    int backouts;
    struct mqmd md;
};

struct model_order {
    bool begun;
    struct mqmd next;
};

struct model_program {
    struct program *real;
    const struct model_message *cursor;
    struct model_order order;
    struct model_order committed_order;
};

/* The parts of a group that have not been put yet. */
struct model_group {
    struct mqmd parts[PARTS_MAX];
    int count;
};

static struct model {
    struct random random;
    struct model_message messages[STEPS];
    int count;
    struct model_program programs[PROGRAMS];
    struct model_group groups[GROUPS_OPEN];
    int groups_made;
} model;
static int joined_count, continued_count;

static int below(int bound)
{
    return (int)random_below(&model.random, (uint64_t)bound);
}

#define EACH_MESSAGE(m)                                                                            \
    for (struct model_message *m = model.messages; m < model.messages + model.count; m++)

static bool is_before(const struct model_message *a, const struct model_message *b)
{
    return a->md.priority != b->md.priority ? a->md.priority > b->md.priority : a < b;
}

static struct model_message *at(const struct mqmd *place)
{
    EACH_MESSAGE(m)
    {
        if (m->state == THERE && mq_id_equal(&m->md.group_id, &place->group_id) &&
            m->md.sequence_number == place->sequence_number && m->md.offset == place->offset)
            return m;
    }
    return NULL;
}

static bool ends_message(const struct mqmd *md)
{
    return !(md->flags & MQMF_SEGMENT) || (md->flags & MQMF_LAST_SEGMENT);
}

static bool ends_group(const struct mqmd *md)
{
    return ends_message(md) && (!md->flags || (md->flags & MQMF_LAST_MSG_IN_GROUP));
}

static struct mqmd successor(struct mqmd md)
{
    md.sequence_number += ends_message(&md);
    md.offset = ends_message(&md) ? 0 : md.offset + LENGTH;
    return md;
}

static bool is_whole(struct mqmd md, bool (*ends)(const struct mqmd *))
{
    if (!md.flags)
        return true;
    md.offset = 0;
    md.sequence_number = ends == ends_group ? 1 : md.sequence_number;
    for (const struct model_message *m; (m = at(&md)); md = successor(m->md)) {
        if (ends(&m->md))
            return true;
    }
    return false;
}

static bool qualifies(const struct mqmd *md, int32_t options)
{
    bool needs_start = options & (MQGMO_COMPLETE_MSG | MQGMO_LOGICAL_ORDER);
    bool needs_segments = options & (MQGMO_COMPLETE_MSG | MQGMO_ALL_SEGMENTS_AVAILABLE);
    return (!needs_start || md->offset == 0) && (!needs_segments || is_whole(*md, ends_message)) &&
           (!(options & MQGMO_LOGICAL_ORDER) || md->sequence_number == 1) &&
           (!(options & MQGMO_ALL_MSGS_AVAILABLE) || is_whole(*md, ends_group));
}

static struct model_message *best(int32_t options, const struct mq_id *correlation,
                                  const struct model_message *after)
{
    struct model_message *found = NULL;
    EACH_MESSAGE(m)
    {
        if (m->state == THERE && (!after || is_before(after, m)) &&
            (!found || is_before(m, found)) &&
            (mq_id_is_none(correlation) || mq_id_equal(correlation, &m->md.correlation_id)) &&
            qualifies(&m->md, options))
            found = m;
    }
    return found;
}

static struct mqmd next_part(struct model_group *group)
{
    if (group->count == 0) {
        struct mqmd md = mqmd_default;
        md.group_id.bytes[0] = (uint8_t)++model.groups_made;
        md.group_id.bytes[1] = (uint8_t)(model.groups_made >> 8);
        for (int messages = 1 + below(3); messages-- > 0;) {
            for (int segments = 1 + below(3), left = segments; left-- > 0; md = successor(md)) {
                md.flags = MQMF_MSG_IN_GROUP | (messages == 0 ? MQMF_LAST_MSG_IN_GROUP : 0) |
                           (segments > 1 ? MQMF_SEGMENT | (left ? 0 : MQMF_LAST_SEGMENT) : 0);
                group->parts[group->count++] = md;
            }
        }
    }
    int pick = below(group->count);
    struct mqmd md = group->parts[pick];
    group->parts[pick] = group->parts[--group->count];
    return md;
}

static void put_one(int who)
{
    struct program *real = model.programs[who].real;
    struct mqmd md = below(4) ? next_part(&model.groups[below(GROUPS_OPEN)]) : mqmd_default;
    bool syncpoint = below(5) == 0;
    char text[16];
    md.priority = below(2);
    md.persistence = below(8) != 0;
    md.correlation_id.bytes[0] = (uint8_t)below(3);
    text_format(text, sizeof text, "%03d", model.count);
    *prepare_put(real, syncpoint ? MQPMO_SYNCPOINT : 0, text) = md;
    ok(perform(real, mqi_put));
    model.messages[model.count++] =
        (struct model_message){syncpoint ? BEING_PUT : THERE, who, 0, md};
}

/* Checks the reply, and takes from the model what the get took. Returns the last piece. */
static struct model_message *follow(int who, struct model_message *m, int32_t options)
{
    struct program *real = model.programs[who].real;
    char wanted[PARTS_MAX * LENGTH + 1];
    expect(real->app.call.reason, m ? MQRC_NONE : MQRC_NO_MSG_AVAILABLE);
    if (!m)
        return NULL;
    assert_int_equal(got(real)->backout_count, m->backouts);
    for (char *end = wanted;; end += LENGTH, joined_count++) {
        text_format(end, LENGTH + 1, "%03d", (int)(m - model.messages));
        if (!(options & (MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT))) {
            m->state = options & MQGMO_SYNCPOINT ? BEING_GOT : GONE;
            m->owner = who;
        }
        if (!(options & MQGMO_COMPLETE_MSG) || ends_message(&m->md))
            break;
        struct mqmd next = successor(m->md);
        m = at(&next);
    }
    expect_text(real, wanted);
    return m;
}

static int32_t some_wholeness(void)
{
    return (below(2) ? MQGMO_COMPLETE_MSG : 0) | (below(3) ? 0 : MQGMO_ALL_SEGMENTS_AVAILABLE) |
           (below(2) ? MQGMO_ALL_MSGS_AVAILABLE : 0);
}

static void get_or_browse(int who, int32_t options)
{
    struct model_program *program = &model.programs[who];
    struct mq_id correlation = {{below(2) ? 0 : (uint8_t)below(3)}};
    options |= some_wholeness();
    if (options & MQGMO_BROWSE_FIRST)
        program->cursor = NULL;
    struct model_message *m =
        best(options, &correlation, options & MQGMO_BROWSE_NEXT ? program->cursor : NULL);
    prepare(program->real, options)->match_options = MQMO_MATCH_CORREL_ID;
    got(program->real)->correlation_id = correlation;
    perform(program->real, mqi_get);
    follow(who, m, options);
    if (m && (options & (MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT)))
        program->cursor = m;
}

/* Program 0 always gets like this, since mixing the ways brings warnings. */
static void get_in_logical_order(void)
{
    struct model_order *order = &model.programs[0].order;
    int32_t options = MQGMO_LOGICAL_ORDER | MQGMO_SYNCPOINT | some_wholeness();
    struct model_message *m = NULL;
    if (!order->begun) {
        m = best(options, &(struct mq_id){0}, NULL);
    } else if (order->next.offset > 0) {
        options &= ~MQGMO_COMPLETE_MSG;
        m = at(&order->next);
    } else if ((m = at(&order->next))) {
        m = qualifies(&m->md, options & ~(MQGMO_LOGICAL_ORDER | MQGMO_ALL_MSGS_AVAILABLE)) ? m
                                                                                           : NULL;
    }
    continued_count += order->begun && m;
    get(model.programs[0].real, options);
    if ((m = follow(0, m, options)))
        *order = (struct model_order){!ends_group(&m->md), successor(m->md)};
}

static void end_unit(int who, bool committed)
{
    struct model_program *program = &model.programs[who];
    EACH_MESSAGE(m)
    {
        if (m->owner != who || (m->state != BEING_PUT && m->state != BEING_GOT))
            continue;
        m->backouts += m->state == BEING_GOT;
        m->state = committed == (m->state == BEING_PUT) ? THERE : GONE;
    }
    if (committed)
        program->committed_order = program->order;
    program->order = program->committed_order;
}

static void reconnect(int who)
{
    end_unit(who, false);
    model.programs[who] = (struct model_program){.real = using("Q")};
}

static void crash(void)
{
    /* The idle flush records which messages are being got. */
    world_advance(world, 1000);
    cut_power();
    for (int who = 0; who < PROGRAMS; who++)
        reconnect(who);
    EACH_MESSAGE(m)
    m->state = m->md.persistence ? m->state : GONE;
}

static void step(void)
{
    int who = below(PROGRAMS);
    int action = below(200);
    if (action < 75) {
        put_one(who);
    } else if (action < 115) {
        get_in_logical_order();
    } else if (action < 135 && who > 0) {
        get_or_browse(who, below(2) ? MQGMO_SYNCPOINT : 0);
    } else if (action < 165) {
        get_or_browse(who, below(4) ? MQGMO_BROWSE_NEXT : MQGMO_BROWSE_FIRST);
    } else if (action < 192) {
        bool committed = below(3) > 0;
        ok(call(model.programs[who].real, committed ? mqi_commit : mqi_backout, 0));
        end_unit(who, committed);
    } else if (action < 199) {
        end(model.programs[who].real);
        reconnect(who);
    } else {
        crash();
    }
    uint32_t depth = 0;
    EACH_MESSAGE(m)
    depth += m->state == THERE || m->state == BEING_PUT;
    expect_depth("Q", depth);
}

static void run_seed(uint64_t seed)
{
    cache_bytes = seed % 3 * 1500;
    start_with_seed(seed);
    model = (struct model){.random = {seed}};
    for (int who = 0; who < PROGRAMS; who++)
        reconnect(who);
    for (int i = 0; i < STEPS; i++)
        step();
    end_qm1(NULL);
}

TEST(a_queue_behaves_as_its_model_does)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        print_message("seed %d\n", (int)seed);
        run_seed(seed);
    }
    assert_true(joined_count > SEEDS && continued_count > SEEDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_queue_behaves_as_its_model_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
