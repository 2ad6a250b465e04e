#include "qmgr/put_descriptor.h"

#include "base/text.h"
#include "qmgr/access.h"
#include "qmgr/delivery.h"
#include "qmgr/report.h"

#define ANY_REPORT 0x07e03f03 /* COA, COD, expiry, exception, PAN and NAN, with or without data */
#define REPORTS_REFUSED 0x101c0000 /* bits that must be understood, and have no meaning */
#define KNOWN_FLAGS (MQMF_IN_GROUP | MQMF_IS_SEGMENT | MQMF_SEGMENTATION_ALLOWED)
#define FLAGS_REFUSED_IF_UNKNOWN 0xfff
#define ANY_CONTEXT                                                                                \
    (MQPMO_DEFAULT_CONTEXT | MQPMO_NO_CONTEXT | MQPMO_PASS_IDENTITY_CONTEXT |                      \
     MQPMO_PASS_ALL_CONTEXT | MQPMO_SET_IDENTITY_CONTEXT | MQPMO_SET_ALL_CONTEXT)

enum {
    NUMBER_MAX = 999999999
};

enum reason descriptor_check(const struct mqmd *md, size_t data_length)
{
    if (md->type < 1 || md->type > NUMBER_MAX)
        return MQRC_MSG_TYPE_ERROR;
    if (md->expiry < MQEI_UNLIMITED || md->expiry == 0)
        return MQRC_EXPIRY_ERROR;
    if (md->feedback < 0 || md->feedback > NUMBER_MAX)
        return MQRC_FEEDBACK_ERROR;
    if (md->priority < MQPRI_PRIORITY_AS_Q_DEF)
        return MQRC_PRIORITY_ERROR;
    if (md->persistence < MQPER_NOT_PERSISTENT || md->persistence > MQPER_PERSISTENCE_AS_Q_DEF)
        return MQRC_PERSISTENCE_ERROR;
    if (md->report & REPORTS_REFUSED)
        return MQRC_REPORT_OPTIONS_ERROR;
    if (!*md->reply_to_queue && (md->type == MQMT_REQUEST || (md->report & ANY_REPORT)))
        return MQRC_MISSING_REPLY_TO_Q;
    if (md->flags & FLAGS_REFUSED_IF_UNKNOWN & ~KNOWN_FLAGS)
        return MQRC_MSG_FLAGS_ERROR;
    bool more_segments = (md->flags & MQMF_IS_SEGMENT) == MQMF_SEGMENT;
    if (md->type != MQMT_REPORT)
        return more_segments && data_length == 0 ? MQRC_SEGMENT_LENGTH_ZERO : MQRC_NONE;
    if ((md->flags & MQMF_IS_SEGMENT) &&
        md->original_length < MAX((int64_t)data_length, more_segments))
        return MQRC_ORIGINAL_LENGTH_ERROR;
    return MQRC_NONE;
}

static enum reason check_context_option(int32_t option, int32_t open_options)
{
    /* Each open option implies the weaker ones. */
    static const struct {
        int32_t option;
        int32_t allowed_by;
        enum reason otherwise;
    } rules[] = {
        {MQPMO_SET_ALL_CONTEXT, MQOO_SET_ALL_CONTEXT, MQRC_NOT_OPEN_FOR_SET_ALL},
        {MQPMO_SET_IDENTITY_CONTEXT, MQOO_SET_ALL_CONTEXT | MQOO_SET_IDENTITY_CONTEXT,
         MQRC_NOT_OPEN_FOR_SET_IDENT},
        {MQPMO_PASS_ALL_CONTEXT, MQOO_SET_ALL_CONTEXT | MQOO_PASS_ALL_CONTEXT,
         MQRC_NOT_OPEN_FOR_PASS_ALL},
        {MQPMO_PASS_IDENTITY_CONTEXT,
         MQOO_SET_ALL_CONTEXT | MQOO_SET_IDENTITY_CONTEXT | MQOO_PASS_ALL_CONTEXT |
             MQOO_PASS_IDENTITY_CONTEXT,
         MQRC_NOT_OPEN_FOR_PASS_IDENT},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rules); i++) {
        if (option == rules[i].option && !(open_options & rules[i].allowed_by))
            return rules[i].otherwise;
    }
    return several_bits(option) ? MQRC_OPTIONS_ERROR : MQRC_NONE;
}

/* A put's time is in hundredths of a second, and is slow to format. */
static const struct origin_context *stamped_origin(struct mqi_connection *connection)
{
    int64_t hundredths = connection->qm->scheduler->wall_ms / 10;
    if (hundredths != connection->origin_hundredths)
        origin_stamp(connection->qm, &connection->origin);
    connection->origin_hundredths = hundredths;
    return &connection->origin;
}

static enum reason fill_context(const struct mqi_call *call, int32_t option, struct mqmd *md)
{
    const struct mqi_connection *connection = call->connection;
    if (option == MQPMO_SET_ALL_CONTEXT)
        return MQRC_NONE;
    if (option != MQPMO_SET_IDENTITY_CONTEXT)
        md->identity = (struct identity_context){0};
    md->origin = (struct origin_context){0};
    if (option == MQPMO_NO_CONTEXT)
        return MQRC_NONE;

    md->origin = *stamped_origin(call->connection);
    if (option == 0 || option == MQPMO_DEFAULT_CONTEXT)
        TEXT_COPY(md->identity.user, connection->identity.user);
    if (!(option & (MQPMO_PASS_IDENTITY_CONTEXT | MQPMO_PASS_ALL_CONTEXT)))
        return MQRC_NONE;

    /* The source need not have MQOO_SAVE_ALL_CONTEXT: JMS moves poison messages without it. */
    const struct handle *source = connection_handle(connection, call->context_handle);
    if (!source || !(source->options & MQOO_ANY_INPUT))
        return MQRC_CONTEXT_HANDLE_ERROR;
    if (!source->has_context)
        return MQRC_CONTEXT_NOT_AVAILABLE;
    md->identity = source->identity;
    if (option == MQPMO_PASS_ALL_CONTEXT)
        md->origin = source->origin;
    return MQRC_NONE;
}

enum reason descriptor_fill(const struct mqi_call *call, int32_t open_options, struct mqmd *md)
{
    struct qmgr *qm = call->connection->qm;
    if ((call->options & MQPMO_NEW_MSG_ID) || mq_id_is_none(&md->message_id))
        qmgr_new_id(qm, &md->message_id);
    if (call->options & MQPMO_NEW_CORREL_ID)
        qmgr_new_id(qm, &md->correlation_id);
    int32_t option = call->options & ANY_CONTEXT;
    enum reason reason = check_context_option(option, open_options);
    return reason == MQRC_NONE ? fill_context(call, option, md) : reason;
}

static enum reason take_next_place(const struct mqi_call *call, const struct logical_order *order,
                                   struct mqmd *md)
{
    bool syncpoint = (call->options & MQPMO_SYNCPOINT) != 0;
    md->group_id = (struct mq_id){0};
    md->sequence_number = 1;
    md->offset = 0;
    if (!order_in_progress(order))
        return MQRC_NONE;
    bool in_group = (md->flags & MQMF_MSG_IN_GROUP) != 0;
    if (order->in_message && (!(md->flags & MQMF_SEGMENT) || in_group != order->in_group))
        return MQRC_INCOMPLETE_MSG;
    if (order->in_group && !in_group)
        return MQRC_INCOMPLETE_GROUP;
    if (syncpoint != order->syncpoint)
        return MQRC_INCONSISTENT_UOW;
    if (md->persistence != order->persistence)
        return MQRC_INCONSISTENT_PERSISTENCE;
    md->group_id = order->next.id;
    md->sequence_number = order->next.sequence_number;
    md->offset = order->next.offset;
    return MQRC_NONE;
}

enum reason descriptor_order(struct mqi_call *call, struct logical_order *order,
                             struct message *message)
{
    struct mqmd *md = &message->md;
    md->flags |= md->flags & MQMF_LAST_MSG_IN_GROUP ? MQMF_MSG_IN_GROUP : 0;
    md->flags |= md->flags & MQMF_LAST_SEGMENT ? MQMF_SEGMENT : 0;
    if (call->options & MQPMO_LOGICAL_ORDER) {
        enum reason reason = take_next_place(call, order, md);
        if (reason != MQRC_NONE)
            return reason;
    } else if (order_unfinished(order)) {
        call_warn(call, order_unfinished(order));
    }

    if (!(md->flags & KNOWN_FLAGS))
        md->group_id = (struct mq_id){0};
    else if (mq_id_is_none(&md->group_id))
        qmgr_new_id(call->connection->qm, &md->group_id);
    if (!(md->flags & MQMF_MSG_IN_GROUP))
        md->sequence_number = 1;
    if (!(md->flags & MQMF_SEGMENT))
        md->offset = 0;
    if (md->type != MQMT_REPORT)
        md->original_length =
            md->flags & MQMF_SEGMENT ? (int32_t)message->data.length : MQOL_UNDEFINED;
    if (md->sequence_number < 1 || md->sequence_number > NUMBER_MAX)
        return MQRC_MSG_SEQ_NUMBER_ERROR;
    if (md->offset < 0 || md->offset > NUMBER_MAX)
        return MQRC_OFFSET_ERROR;
    struct part part = part_of(md, message->data.length);
    order_pass(order, is_part(md) ? &part : NULL);
    order->persistence = md->persistence;
    order->syncpoint = (call->options & MQPMO_SYNCPOINT) != 0;
    order->logical = (call->options & MQPMO_LOGICAL_ORDER) != 0;
    return MQRC_NONE;
}

void descriptor_resolve_reply(const struct qmgr *qm, struct mqmd *md)
{
    if (*md->reply_to_qmgr)
        return;
    const struct object *alias = object_find_type(qm, OBJECT_QREMOTE, md->reply_to_queue);
    if (alias) {
        TEXT_COPY(md->reply_to_queue, attr_text(alias->attributes, ATTR_RNAME));
        TEXT_COPY(md->reply_to_qmgr, attr_text(alias->attributes, ATTR_RQMNAME));
    }
    if (!*md->reply_to_qmgr)
        TEXT_COPY(md->reply_to_qmgr, qm->name);
}

bool descriptor_may_report(const struct mqi_connection *connection, const struct mqmd *md)
{
    if (!asks_for_reports(md) || connection->identity.administrator)
        return asks_for_reports(md);
    return access_to_put(connection->qm, &connection->identity, md->reply_to_queue,
                         md->reply_to_qmgr);
}
