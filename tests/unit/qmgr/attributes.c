#include "unit/unit.h"

#include "base/random.h"
#include "base/text.h"
#include "qmgr/attributes.h"

#define EACH_ROW(type, row)                                                                        \
    for (enum attr attr = 0; attr < ATTR_COUNT; attr++)                                            \
        for (const struct attribute *row = attribute_of(type, attr); row; row = NULL)

static struct attributes *decode(struct slice bytes)
{
    struct reader in = reader_of(bytes);
    struct attributes *attributes = attributes_read(&in);
    assert_int_equal(attributes != NULL, reader_finished(&in));
    return attributes;
}

#define DECODE(...) decode(slice_of((uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})))

TEST(every_row_allows_its_initial_value_and_has_its_own_selector)
{
    struct error error;
    for (enum object_type type = 0; type < OBJECT_TYPE_COUNT; type++) {
        bool taken[3000] = {0};
        EACH_ROW(type, row)
        {
            assert_int_equal(row->id, attr);
            assert_true(attribute_is_number(row)
                            ? attribute_allows_number(row, row->initial)
                            : attribute_allows_text(row, attribute_initial_text(row), &error));
            assert_int_equal(row->effect == EFFECT_REFUSED, row->refusal != NULL);
            if (row->selector == 0)
                continue;
            assert_false(taken[row->selector]);
            taken[row->selector] = true;
            assert_int_equal(attribute_is_number(row), row->selector <= 2000);
            assert_false(row->secret);
        }
    }
}

TEST(the_stored_ids_do_not_move)
{
    assert_int_equal(ATTR_ACCTCONO, 1);
    assert_int_equal(ATTR_DESCR, 70);
    assert_int_equal(ATTR_MAXDEPTH, 97);
    assert_int_equal(ATTR_XMITQ, 208);
}

struct model {
    int32_t numbers[ATTR_COUNT];
    char texts[ATTR_COUNT][40];
};

static void set_at_random(struct random *random, struct attributes *attributes, struct model *model)
{
    enum attr attr = (enum attr)random_below(random, ATTR_COUNT);
    const struct attribute *row = attribute_of(attributes_type(attributes), attr);
    if (!attributes_have(attributes, attr) || row->effect == EFFECT_REFUSED || row->secret ||
        row->kind == VALUE_CHOICE_LIST)
        return;
    if (attribute_is_number(row)) {
        int32_t value = row->choices ? row->choices[0].value : row->max;
        model->numbers[attr] = random_below(random, 3) ? value : row->initial;
        attr_set_int(attributes, attr, model->numbers[attr]);
    } else {
        text_format(model->texts[attr], 8, "%.*s", (int)random_below(random, 4), "ABC");
        attr_set_text(attributes, attr, model->texts[attr]);
        attr_set_text(attributes, attr, attr_text(attributes, attr));
    }
}

static void expect_model(const struct attributes *attributes, const struct model *model)
{
    EACH_ROW(attributes_type(attributes), row)
    {
        if (attributes_have(attributes, attr) && attribute_is_number(row))
            assert_int_equal(attr_int(attributes, attr), model->numbers[attr]);
        else if (attributes_have(attributes, attr))
            assert_string_equal(attr_text(attributes, attr), model->texts[attr]);
    }
}

TEST(values_survive_changes_copies_and_the_encoding)
{
    for (uint64_t seed = 0; seed < 10 * OBJECT_TYPE_COUNT; seed++) {
        struct random random = {seed};
        enum object_type type = (enum object_type)(seed % OBJECT_TYPE_COUNT);
        struct model model = {0};
        EACH_ROW(type, row)
        {
            model.numbers[attr] = row->initial;
            TEXT_COPY(model.texts[attr], attribute_initial_text(row));
        }
        struct attributes *original = attributes_new(type);
        for (int step = 0; step < 500; step++)
            set_at_random(&random, original, &model);
        struct attributes *copy = attributes_copy(original);
        struct writer first = {0};
        struct writer second = {0};
        attributes_write(&first, original);
        struct attributes *decoded = decode(writer_slice(&first));
        attributes_write(&second, decoded);
        expect_model(original, &model);
        expect_model(copy, &model);
        expect_model(decoded, &model);
        assert_true(slice_equal(writer_slice(&first), writer_slice(&second)));
        assert_null(decode(slice_of(first.bytes, random_below(&random, first.length))));
        attributes_free(original);
        attributes_free(copy);
        attributes_free(decoded);
        writer_free(&first);
        writer_free(&second);
    }
}

TEST(reading_skips_the_unknown_and_fails_on_the_forbidden)
{
    struct attributes *known = DECODE(OBJECT_LISTENER, 0xFE, 0x7F, 5, 0xFF, 0x7F, 1, 'x',
                                      ATTR_CONTROL * 2, MQSVC_CONTROL_Q_MGR, 0);
    assert_int_equal(attr_int(known, ATTR_CONTROL), MQSVC_CONTROL_Q_MGR);
    attributes_free(known);
    assert_null(DECODE(OBJECT_TYPE_COUNT, 0));
    assert_null(DECODE(OBJECT_LISTENER, ATTR_CONTROL * 2, 9, 0));
    assert_null(DECODE(OBJECT_LISTENER, ATTR_CONTROL * 2 + 1, 1, 'x', 0));
    assert_null(DECODE(OBJECT_QLOCAL, ATTR_CLUSTER * 2 + 1, 2, 'A', '\n', 0));
    assert_null(DECODE(OBJECT_QLOCAL, ATTR_CLUSTER * 2 + 1, 2, 'A', 0, 0));
    assert_null(DECODE(OBJECT_QMGR, ATTR_CLWLEXIT * 2 + 1, 1, 'x', 0));
}

TEST(a_queue_made_from_a_model_keeps_what_they_share)
{
    struct attributes *model = attributes_new(OBJECT_QMODEL);
    attr_set_int(model, ATTR_MAXDEPTH, 7);
    struct attributes *queue = attributes_convert(model, OBJECT_QLOCAL);
    assert_int_equal(attr_int(queue, ATTR_MAXDEPTH), 7);
    assert_int_equal(attr_int(queue, ATTR_DEFTYPE), MQQDT_TEMPORARY_DYNAMIC);
    assert_int_equal(attr_int(queue, ATTR_DEFBIND), MQBND_BIND_ON_OPEN);
    attributes_free(model);
    attributes_free(queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_allows_its_initial_value_and_has_its_own_selector),
        cmocka_unit_test(the_stored_ids_do_not_move),
        cmocka_unit_test(values_survive_changes_copies_and_the_encoding),
        cmocka_unit_test(reading_skips_the_unknown_and_fails_on_the_forbidden),
        cmocka_unit_test(a_queue_made_from_a_model_keeps_what_they_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
