#include "wire/client_consumer.h"

#include <stdlib.h>

#include "wire/client_conversation.h"

enum {
    INHIBITED_RETRY_MS = 1000,
    /* IBM's client can sleep through a failure that comes just as it starts to wait. */
    FAILURE_DELAY_MS = 250,
};

/* An open handle. */
struct consumer {
    struct tree_node node;
    struct list_node listener_node;
    struct conversation *conversation;
    struct timer pause;         /* no get starts for it while this runs */
    struct fap_request request; /* the latest; it holds the handle and the selection in force */
    bool wanted;                /* that request stands */
    bool has_message;           /* a look has found one since its last get */
    bool looking;
    int64_t asked_ms;
    uint32_t index;
    uint32_t last_global_index;
};

/* A get that serves a standing request. */
struct standing_get {
    struct mqi_call mqi;
    struct list_node node;
    struct consumer *consumer;
    bool look; /* it only finds out whether there is a message */
    bool settling;
};

static int compare_handles(const void *key, const struct tree_node *node)
{
    return COMPARE(*(const int32_t *)key,
                   CONTAINER_OF(node, struct consumer, node)->request.handle);
}

static struct consumer *consumer_of(struct tree_node *node)
{
    return node ? CONTAINER_OF(node, struct consumer, node) : NULL;
}

static struct consumer *find(struct conversation *conversation, int32_t handle)
{
    return consumer_of(tree_find(&conversation->consumers.by_handle, &handle, compare_handles));
}

static bool is_listener(const struct consumer *consumer)
{
    return list_linked(&consumer->listener_node);
}

static void withdraw(struct consumers *consumers, struct consumer *consumer)
{
    consumer->wanted = false;
    if (consumers->receiver == consumer)
        consumers->receiver = NULL;
}

static void consumer_free(struct consumer *consumer)
{
    timer_stop(&consumer->pause);
    list_remove(&consumer->listener_node);
    free(consumer);
}

void consumer_remove(struct conversation *conversation, int32_t handle)
{
    struct consumers *consumers = &conversation->consumers;
    struct consumer *consumer =
        consumer_of(tree_remove(&consumers->by_handle, &handle, compare_handles));
    if (!consumer)
        return;
    withdraw(consumers, consumer);
    consumer_free(consumer);
}

void consumer_add(struct conversation *conversation, int32_t handle)
{
    if (find(conversation, handle))
        return;
    struct consumer *consumer = NEW(struct consumer);
    consumer->conversation = conversation;
    consumer->request.handle = handle;
    tree_insert(&conversation->consumers.by_handle, &consumer->node, &handle, compare_handles);
}

static void standing_get_free(struct standing_get *get)
{
    list_remove(&get->node);
    blob_release(get->mqi.storage);
    free(get);
}

void consumers_free(struct conversation *conversation)
{
    struct consumers *consumers = &conversation->consumers;
    LIST_EACH (get, &consumers->gets, struct standing_get, node)
        standing_get_free(get);
    while (consumers->by_handle.root)
        consumer_free(consumer_of(tree_take_first(&consumers->by_handle)));
    *consumers = (struct consumers){0};
}

static void notify(struct conversation *conversation, uint32_t request_id,
                   struct fap_notification notification)
{
    struct writer *head = client_head(conversation->client);
    fap_notification_write(head, notification);
    struct fap_stream stream = {
        .header = conversation_header(conversation, FAP_NOTIFICATION, request_id),
        .head = writer_slice(head),
    };
    client_send_stream(conversation, stream, NULL);
}

static void report_failure(struct conversation *conversation, struct consumer *consumer,
                           enum reason reason)
{
    withdraw(&conversation->consumers, consumer);
    uint32_t code = is_listener(consumer) ? FAP_GET_INHIBITED : FAP_GET_FAILED;
    notify(conversation, FAP_UNSOLICITED,
           (struct fap_notification){consumer->request.handle, code, reason});
}

static void deliver(struct conversation *conversation, struct consumer *consumer,
                    const struct mqi_call *get, struct slice data)
{
    struct consumers *consumers = &conversation->consumers;
    withdraw(consumers, consumer);
    consumers->idle = false;
    consumers->unseen = (struct unseen_message){true, (get->options & MQGMO_SYNCPOINT) != 0,
                                                conversation_qmgr(conversation)->scheduler->now_ms};
    consumer->last_global_index = ++consumers->sent;
    consumer->index++;
    if (is_listener(consumer)) {
        list_remove(&consumer->listener_node);
        list_append(&consumers->listeners, &consumer->listener_node);
    }

    struct writer *head = client_head(conversation->client);
    fap_delivery_write(head, &(struct fap_delivery){
                                 .reason = get->reason,
                                 .delivered_length = (uint32_t)data.length,
                                 .total_length = (uint32_t)get->message.data.length,
                                 .token = get->token,
                                 .resolved_queue = consumer->index == 1 ? get->resolved_queue : "",
                                 .md = &get->message.md,
                             });
    struct fap_stream stream = {
        .header = conversation_header(conversation, FAP_ASYNC_MESSAGE, FAP_UNSOLICITED),
        .place = {consumer->request.handle, consumer->index, consumers->sent,
                  consumer->request.selection.index},
        .head = writer_slice(head),
        .data = data,
    };
    client_send_stream(conversation, stream, get->storage);
}

static void on_pause_over(struct timer *timer)
{
    conversation_advance(CONTAINER_OF(timer, struct consumer, pause)->conversation);
}

/* Finding no message leaves the request standing, and so does an inhibited queue for a listener. */
static void take_outcome(struct conversation *conversation, struct consumer *consumer,
                         struct mqi_call *get)
{
    struct slice data = get_outcome_on_channel(conversation, get);
    if (get->completion != MQCC_FAILED)
        deliver(conversation, consumer, get, data);
    else if (get->reason == MQRC_GET_INHIBITED && is_listener(consumer))
        timer_start(conversation_qmgr(conversation)->scheduler, &consumer->pause,
                    INHIBITED_RETRY_MS, on_pause_over);
    else if (get->reason != MQRC_NO_MSG_AVAILABLE)
        report_failure(conversation, consumer, get->reason);
}

static void prepare_get(const struct conversation *conversation, const struct consumer *consumer,
                        bool wait, struct mqi_call *get)
{
    const struct fap_request *request = &consumer->request;
    const struct fap_selection *selection = &request->selection;
    get->handle = request->handle;
    get->options = wait ? request->options | MQGMO_WAIT : request->options & ~MQGMO_WAIT;
    get->wait_ms = wait ? MQWI_UNLIMITED : 0;
    get->match_options = selection->match_options;
    get->buffer_length = request->buffer_length;
    memcpy(get->token, selection->token, sizeof get->token);
    struct mqmd *md = &get->message.md;
    *md = mqmd_default;
    md->ccsid = selection->ccsid;
    md->encoding = selection->encoding;
    md->sequence_number = selection->sequence_number;
    md->offset = selection->offset;
    md->message_id = selection->message_id;
    md->correlation_id = selection->correlation_id;
    md->group_id = selection->group_id;
    get_limit_to_channel(conversation, get);
}

/* Leaves the request standing, to be tried again. */
static bool postpone_failure(struct conversation *conversation, struct consumer *consumer,
                             struct mqi_call *get)
{
    struct scheduler *scheduler = conversation_qmgr(conversation)->scheduler;
    int64_t early_ms = consumer->asked_ms + FAILURE_DELAY_MS - scheduler->now_ms;
    if (early_ms <= 0 || is_listener(consumer))
        return false;
    get_outcome_on_channel(conversation, get);
    if (get->completion != MQCC_FAILED || get->reason == MQRC_NO_MSG_AVAILABLE ||
        get->reason == MQRC_XWAIT_CANCELED)
        return false;
    timer_start(scheduler, &consumer->pause, early_ms, on_pause_over);
    return true;
}

static void on_standing_get(struct mqi_call *mqi)
{
    struct standing_get *get = CONTAINER_OF(mqi, struct standing_get, mqi);
    struct consumer *consumer = get->consumer;
    struct conversation *conversation = consumer->conversation;
    consumer->looking = false;
    consumer->has_message = get->look && mqi->completion != MQCC_FAILED;
    /* A wait that ends by itself would only end again. The client's check will finish it. */
    if (mqi->reason == MQRC_NO_MSG_AVAILABLE && (mqi->options & MQGMO_WAIT) && !get->settling)
        withdraw(&conversation->consumers, consumer);
    else if (!consumer->has_message && !postpone_failure(conversation, consumer, mqi))
        take_outcome(conversation, consumer, mqi);
    standing_get_free(get);
    conversation_advance(conversation);
}

enum get_kind {
    TAKE_WHEN_THERE,
    TAKE_NOW,
    LOOK,
};

static void start_get(struct conversation *conversation, struct consumer *consumer,
                      enum get_kind kind)
{
    struct standing_get *get = NEW(struct standing_get);
    get->consumer = consumer;
    get->mqi.done = on_standing_get;
    prepare_get(conversation, consumer, kind != TAKE_NOW, &get->mqi);
    if (kind == LOOK)
        get->look = get->mqi.look_only = consumer->looking = true;
    list_append(&conversation->consumers.gets, &get->node);
    mqi_get(conversation->connection, &get->mqi);
}

static bool is_taking(const struct consumers *consumers)
{
    LIST_EACH (get, &consumers->gets, struct standing_get, node) {
        if (!get->look)
            return true;
    }
    return false;
}

/* Several listeners cannot all wait to take, so they wait by looking, and take in turn. */
static void serve_listeners(struct conversation *conversation)
{
    struct list *listeners = &conversation->consumers.listeners;
    LIST_EACH (listener, listeners, struct consumer, listener_node) {
        if (!listener->wanted || listener->looking || timer_pending(&listener->pause))
            continue;
        bool alone = listener->listener_node.next == listener->listener_node.previous;
        if (alone || listener->has_message) {
            start_get(conversation, listener, alone ? TAKE_WHEN_THERE : TAKE_NOW);
            return;
        }
        start_get(conversation, listener, LOOK);
    }
}

void consumers_serve(struct conversation *conversation)
{
    struct consumers *consumers = &conversation->consumers;
    if (is_taking(consumers))
        return;
    if (client_link_parting(conversation->client)) {
        if (consumers->receiver)
            report_failure(conversation, consumers->receiver, MQRC_CONNECTION_QUIESCING);
    } else if (consumers->receiver) {
        if (!timer_pending(&consumers->receiver->pause))
            start_get(conversation, consumers->receiver, TAKE_WHEN_THERE);
    } else if (consumers->started && consumers->idle) {
        serve_listeners(conversation);
    }
}

bool consumers_settle(struct conversation *conversation)
{
    LIST_EACH (get, &conversation->consumers.gets, struct standing_get, node) {
        if (!get->settling)
            mqi_end_wait(&get->mqi, MQRC_NO_MSG_AVAILABLE);
        get->settling = true;
    }
    return list_empty(&conversation->consumers.gets);
}

void consumers_cancel(struct conversation *conversation, enum reason reason)
{
    struct consumers *consumers = &conversation->consumers;
    if (conversation_in_mqget(conversation))
        mqi_end_wait(&conversation->call->mqi, reason);
    /* A check ends the get anyway. */
    if (!consumers->receiver || consumers->checking)
        return;
    if (!is_taking(consumers))
        report_failure(conversation, consumers->receiver, reason);
    LIST_EACH (get, &consumers->gets, struct standing_get, node) {
        if (get->consumer == consumers->receiver)
            mqi_end_wait(&get->mqi, reason);
    }
}

static void end_check(struct client_call *call)
{
    struct conversation *conversation = call->conversation;
    struct consumer *consumer = find(conversation, call->mqi.handle);
    if (consumer && (consumer->request.flags & FAP_REQUEST_ENDS))
        withdraw(&conversation->consumers, consumer);
    notify(conversation, call->request->header.request,
           (struct fap_notification){call->mqi.handle, FAP_CHECKED, 0});
}

static void conclude_check(struct client_call *call)
{
    call->conversation->consumers.checking = false;
    take_outcome(call->conversation, find(call->conversation, call->mqi.handle), &call->mqi);
    end_check(call);
}

/* A request that was sent before the handle's last message arrived has that as its answer. */
static void note_request(struct consumers *consumers, struct consumer *consumer,
                         struct fap_request request)
{
    if (!(request.flags & FAP_REQUEST_SELECTS))
        request.selection = consumer->request.selection;
    consumer->request = request;
    consumers->unseen.pending &= request.global_index != consumers->sent;
    if ((request.flags & FAP_REQUEST_IDLE) && request.global_index == consumers->sent)
        consumers->idle = true;
    if (consumer->index > 0 && (int32_t)(request.global_index - consumer->last_global_index) < 0)
        return;
    if (!is_listener(consumer)) {
        if (consumers->receiver)
            withdraw(consumers, consumers->receiver);
        consumers->receiver = consumer;
        timer_stop(&consumer->pause);
    }
    consumer->wanted = true;
}

void call_request_messages(struct client_call *call)
{
    struct conversation *conversation = call->conversation;
    struct fap_request request;
    fap_request_read(&call->in, &request);
    if (call->in.failed)
        return;
    call->mqi.handle = request.handle;
    struct consumer *consumer = find(conversation, request.handle);
    if (consumer) {
        consumer->asked_ms = conversation_qmgr(conversation)->scheduler->now_ms;
        note_request(&conversation->consumers, consumer, request);
    } else {
        notify(conversation, FAP_UNSOLICITED,
               (struct fap_notification){request.handle, FAP_GET_FAILED, MQRC_HOBJ_ERROR});
    }
    if (!(request.flags & FAP_REQUEST_CHECK))
        return;

    bool wanted = consumer && consumer->wanted;
    if (wanted && !client_link_parting(conversation->client)) {
        conversation->consumers.checking = true;
        prepare_get(conversation, consumer, false, &call->mqi);
        mqi_get(conversation->connection, call_await(call, conclude_check));
        return;
    }
    if (wanted)
        report_failure(conversation, consumer, MQRC_CONNECTION_QUIESCING);
    end_check(call);
}

static void set_listener(struct consumers *consumers, struct consumer *consumer, bool listens)
{
    if (listens == is_listener(consumer))
        return;
    withdraw(consumers, consumer);
    if (listens)
        list_append(&consumers->listeners, &consumer->listener_node);
    else
        list_remove(&consumer->listener_node);
}

/* After a start the client repeats its listeners' requests. */
static void set_started(struct consumers *consumers, bool started)
{
    consumers->started = started;
    consumers->idle = false;
    LIST_EACH (listener, &consumers->listeners, struct consumer, listener_node)
        listener->wanted &= started;
}

void call_notification(struct client_call *call)
{
    struct conversation *conversation = call->conversation;
    struct consumers *consumers = &conversation->consumers;
    struct fap_notification told = fap_notification_read(&call->in);
    if (call->in.failed)
        return;
    struct consumer *consumer = find(conversation, told.handle);
    if (told.code == FAP_QUEUE_STATE && consumer)
        set_listener(consumers, consumer, told.value & FAP_QUEUE_HAS_LISTENER);
    else if (told.code == FAP_CONNECTION_STATE)
        set_started(consumers, told.value == FAP_CONNECTION_STARTED);
    else if (told.code == FAP_TRANSACTION_ALLOWED && told.value == consumers->sent)
        consumers->idle = true;

    const struct fap_header *header = &call->request->header;
    if (header->flags & FAP_CONFIRM)
        notify(conversation, header->request,
               (struct fap_notification){told.handle, told.code + 1, 0});
}
