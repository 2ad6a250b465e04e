#include "admin/route_commands.h"

#include "admin/command_groups.h"
#include "cluster/explain.h"
#include "qmgr/queue.h"

#define SENTENCE_COLUMN(word)                                                                      \
    {                                                                                              \
        word, VALUE_TEXT, .max = INT32_MAX                                                         \
    }

enum row_type {
    ROW_SUMMARY,
    ROW_DEFINITION,
    ROW_INSTANCE,
    ROW_WAITING,
    ROW_LOCAL,
};

enum {
    UNRESOLVED = -1,
    CHOSEN = -1,
    NO_BINDING = -1,
};

static const struct attribute row_type = {
    "TYPE", VALUE_CHOICE,
    .choices = CHOICES({"SUMMARY", ROW_SUMMARY}, {"DEFINITION", ROW_DEFINITION},
                       {"INSTANCE", ROW_INSTANCE}, {"WAITING", ROW_WAITING}, {"LOCAL", ROW_LOCAL})};
static const struct attribute resolves_to = {
    "RESOLVES", VALUE_CHOICE,
    .choices =
        CHOICES({"NOWHERE", UNRESOLVED}, {"QLOCAL", TO_LOCAL_QUEUE}, {"QMODEL", TO_MODEL_QUEUE},
                {"XMITQ", TO_TRANSMISSION_QUEUE}, {"QCLUSTER", TO_CLUSTER_QUEUE},
                {"CLUSQMGR", TO_CLUSTER_QMGR}, {"TOPIC", TO_TOPIC})};
static const struct attribute binding = {
    "DEFBIND", VALUE_CHOICE,
    .choices = CHOICES({"NONE", NO_BINDING}, {"OPEN", MQBND_BIND_ON_OPEN},
                       {"NOTFIXED", MQBND_BIND_NOT_FIXED}, {"GROUP", MQBND_BIND_ON_GROUP})};
static const struct attribute verdict = {
    "VERDICT", VALUE_CHOICE,
    .choices = CHOICES({"NEXT", CHOSEN}, {"INTURN", VERDICT_IN}, {"NOROUTE", VERDICT_NOT_OFFERED},
                       {"NOCONSUMER", VERDICT_NO_CONSUMER}, {"CHLRANK", VERDICT_CHANNEL_RANK},
                       {"QRANK", VERDICT_QUEUE_RANK}, {"PUT", VERDICT_PUT_DISABLED},
                       {"CLWLUSEQ", VERDICT_LOCAL_WINS}, {"SUSPEND", VERDICT_SUSPENDED},
                       {"CHLSTATE", VERDICT_CHANNEL_STATE}, {"NETPRTY", VERDICT_NETWORK_PRIORITY},
                       {"CHLPRTY", VERDICT_CHANNEL_PRIORITY}, {"QPRTY", VERDICT_QUEUE_PRIORITY},
                       {"CLWLMRUC", VERDICT_CHANNEL_LIMIT})};
static const struct attribute definition_type = {
    "QTYPE", VALUE_CHOICE,
    .choices =
        CHOICES({"QALIAS", OBJECT_QALIAS}, {"QREMOTE", OBJECT_QREMOTE}, {"QMODEL", OBJECT_QMODEL})};
static const struct attribute rescue = {
    "RESCUE", VALUE_CHOICE,
    .choices = CHOICES({"NO", RESCUE_NO}, {"YES", RESCUE_YES}, {"ALL", RESCUE_ALL})};
static const struct attribute age = {"MSGAGE", VALUE_INTEGER, .max = INT32_MAX,
                                     .choices = CHOICES({"UNKNOWN", -1})};

static const struct attribute remote_qmgr = {"RQMNAME", VALUE_NAME, .max = MQ_NAME_LENGTH};
static const struct attribute remote_queue = TEXT_COLUMN("RNAME");
static const struct attribute transmission_queue = TEXT_COLUMN("XMITQ");
static const struct attribute next_qmgr = TEXT_COLUMN("NEXTQM");
static const struct attribute run_on = TEXT_COLUMN("CMDQMGR");
static const struct attribute reason = NUMBER_COLUMN("REASON");
static const struct attribute share = NUMBER_COLUMN("PERCENT");
static const struct attribute depth = NUMBER_COLUMN("CURDEPTH");
static const struct attribute waiting = NUMBER_COLUMN("XQMSGSA");
static const struct attribute others = NUMBER_COLUMN("OTHERS");
static const struct attribute messages = NUMBER_COLUMN("MSGS");
static const struct attribute in_doubt = NUMBER_COLUMN("INDOUBT");
static const struct attribute fixed = NUMBER_COLUMN("FIXED");
static const struct attribute uncommitted = NUMBER_COLUMN("UNCOM");
static const struct attribute consumers = NUMBER_COLUMN("IPPROCS");
static const struct attribute leaving = NUMBER_COLUMN("LEAVING");
static const struct attribute targets = NUMBER_COLUMN("TARGETS");
static const struct attribute bound = NUMBER_COLUMN("BOUND");
static const struct attribute named = NUMBER_COLUMN("NAMED");
static const struct attribute is_local = {"LOCAL", VALUE_CHOICE, .choices = NO_OR_YES};
static const struct attribute is_shared = {"SHARED", VALUE_CHOICE, .choices = NO_OR_YES};
static const struct attribute rescuing = {"RESCUING", VALUE_CHOICE, .choices = NO_OR_YES};
static const struct attribute draining = {"DRAINING", VALUE_CHOICE, .choices = NO_OR_YES};
static const struct attribute empty = {"EMPTY", VALUE_CHOICE, .choices = NO_OR_YES};
static const struct attribute pending = {"PENDING", VALUE_CHOICE, .choices = NO_OR_YES};
static const struct attribute last_error = SENTENCE_COLUMN("LASTERR");
static const struct attribute advice = SENTENCE_COLUMN("ADVICE");
static const struct attribute helpful_command = SENTENCE_COLUMN("COMMAND");

static void row_if_text(struct result *result, const struct attribute *column, const char *text)
{
    if (*text)
        row_text(result, column, text);
}

static void end_row(struct result *result, const struct remedy *remedy)
{
    if (remedy) {
        row_if_text(result, &advice, remedy->advice);
        row_if_text(result, &helpful_command, remedy->command);
        row_if_text(result, &run_on, remedy->qmgr);
    }
    row_end(result, "CVY6071I", "Display route details.");
}

static void summary_row(struct result *result, const struct explanation *explanation)
{
    const struct destination *to = &explanation->destination;
    bool by_xmitq = explains_transmission_queue(explanation) ||
                    (explanation->resolved && to->kind == TO_TRANSMISSION_QUEUE);
    row_key_int(result, &row_type, ROW_SUMMARY);
    row_key_text(result, &queue_name, result->command->name);
    row_int(result, &resolves_to, explanation->resolved ? (int)to->kind : UNRESOLVED);
    row_text(result, &remote_queue, to->queue);
    row_text(result, &remote_qmgr, to->qmgr);
    row_text(result, &transmission_queue, by_xmitq ? to->local->name : "");
    row_int(result, &is_shared,
            explanation->resolved && to->kind == TO_LOCAL_QUEUE && to->local->queue->is_shared);
    row_int(result, &binding, explanation->binding);
    row_text(result, &next_qmgr, explanation->next_qmgr);
    row_text(result, &channel_name, explanation->next_channel);
    row_int(result, &reason, explanation->outcome);
    row_int(result, &pending, explanation->asking || explanation->backlog.pending);
    end_row(result, &explanation->remedy);
}

static void definition_row(struct result *result, const struct object *definition)
{
    const struct attributes *attributes = definition->attributes;
    row_key_int(result, &row_type, ROW_DEFINITION);
    row_key_text(result, &queue_name, definition->name);
    row_int(result, &definition_type, definition->type);
    if (definition->type == OBJECT_QALIAS)
        row_text(result, &remote_queue, attr_text(attributes, ATTR_TARGET));
    if (definition->type == OBJECT_QREMOTE) {
        row_text(result, &remote_queue, attr_text(attributes, ATTR_RNAME));
        row_text(result, &remote_qmgr, attr_text(attributes, ATTR_RQMNAME));
        row_text(result, &transmission_queue, attr_text(attributes, ATTR_XMITQ));
    }
    end_row(result, NULL);
}

static void instance_row(struct result *result, const struct instance_verdict *instance)
{
    row_key_int(result, &row_type, ROW_INSTANCE);
    row_key_text(result, &cluster_qmgr, instance->qmgr);
    row_text(result, &cluster_wanted, instance->cluster);
    row_int(result, &is_local, instance->local);
    row_text(result, &channel_name, instance->channel);
    row_int(result, &channel_status, instance->state);
    row_int(result, &verdict, instance->next ? CHOSEN : (int)instance->verdict);
    row_int(result, &share, instance->share);
    row_text(result, &advice, instance->why);
    end_row(result, NULL);
}

static void waiting_row(struct result *result, const struct waiting_view *view)
{
    row_key_int(result, &row_type, ROW_WAITING);
    row_key_text(result, &queue_name, view->held_on);
    row_key_text(result, &remote_queue, view->address.queue);
    row_key_text(result, &remote_qmgr, view->address.qmgr);
    row_text(result, &channel_name, view->channel);
    row_int(result, &channel_status, view->state);
    row_int(result, &messages, view->count);
    row_int(result, &age, view->age.seconds);
    row_int(result, &in_doubt, view->in_doubt);
    row_int(result, &fixed, view->fixed);
    row_int(result, &rescuing, view->address.rescue);
    row_int(result, &reason, view->refusal);
    row_if_text(result, &last_error, view->last_error);
    end_row(result, &view->remedy);
}

static void local_row(struct result *result, const struct local_view *view)
{
    row_key_int(result, &row_type, ROW_LOCAL);
    row_key_text(result, &queue_name, view->queue);
    row_int(result, &depth, view->status.depth);
    row_int(result, &age, view->age.seconds);
    row_int(result, &consumers, view->status.input_handles);
    row_int(result, &uncommitted, view->status.uncommitted - view->status.leaving);
    row_int(result, &rescue, view->rescue_setting);
    row_int(result, &draining, view->rescue.draining);
    row_int(result, &targets, (int64_t)view->rescue.targets);
    row_int(result, &leaving, view->rescue.leaving);
    row_int(result, &bound, view->rescue.bound);
    row_int(result, &named, view->rescue.addressed_here);
    end_row(result, &view->remedy);
}

static void backlog_rows(struct result *result, const struct backlog *backlog)
{
    for (size_t i = 0; i < backlog->waiting_count; i++)
        waiting_row(result, &backlog->waiting[i]);
    for (size_t i = 0; i < backlog->local_count; i++)
        local_row(result, &backlog->locals[i]);
}

static void display_route(const struct admin *admin, const struct command *command,
                          struct result *result)
{
    struct explanation explanation;
    explain_name(admin->cluster, command->name, command_text(command, &remote_qmgr), &explanation);
    summary_row(result, &explanation);
    for (const struct object **definition = explanation.followed; *definition; definition++)
        definition_row(result, *definition);
    for (size_t i = 0; i < explanation.instance_count; i++)
        instance_row(result, &explanation.instances[i]);
    backlog_rows(result, &explanation.backlog);
    explanation_free(&explanation);
    if (result->rows == 0)
        result_not_found(result, command->name);
}

static void display_drain(const struct admin *admin, const struct command *command,
                          struct result *result)
{
    (void)command;
    struct drain_view view;
    explain_drain(admin->cluster, &view);
    row_key_int(result, &row_type, ROW_SUMMARY);
    row_key_text(result, &qmgr_name, admin->qm->name);
    row_int(result, &draining, view.draining);
    row_int(result, &empty, view.on_cluster_queues + view.on_transmission_queues == 0);
    row_int(result, &depth, (int64_t)view.on_cluster_queues);
    row_int(result, &waiting, (int64_t)view.on_transmission_queues);
    row_int(result, &others, (int64_t)view.on_other_queues);
    row_int(result, &pending, view.backlog.pending);
    end_row(result, NULL);
    backlog_rows(result, &view.backlog);
    backlog_free(&view.backlog);
    if (result->rows == 0)
        result_not_found(result, admin->qm->name);
}

#define BACKLOG_COLUMNS                                                                            \
    &row_type, &queue_name, &remote_queue, &remote_qmgr, &channel_name, &channel_status,           \
        &messages, &age, &in_doubt, &fixed, &rescuing, &reason, &last_error, &depth, &consumers,   \
        &uncommitted, &rescue, &draining, &targets, &leaving, &bound, &named, &pending, &advice,   \
        &helpful_command, &run_on

const struct command_type route_commands[] = {
    {"DISPLAY", "ROUTE", .name = &queue_name, .parameters = ATTRIBUTES(&remote_qmgr),
     .columns = ATTRIBUTES(BACKLOG_COLUMNS, &resolves_to, &transmission_queue, &is_shared, &binding,
                           &next_qmgr, &definition_type, &cluster_qmgr, &cluster_wanted, &is_local,
                           &verdict, &share),
     .default_columns = COLUMNS_ALL, .run = display_route},
    {"DISPLAY", "DRAIN",
     .columns = ATTRIBUTES(BACKLOG_COLUMNS, &qmgr_name, &empty, &waiting, &others),
     .default_columns = COLUMNS_ALL, .run = display_drain},
    {0},
};
