/* What this queue manager knows of its clusters. */
#include "admin/command_groups.h"
#include "qmgr/object.h"

const struct attribute altered_date = TEXT_COLUMN("ALTDATE");
const struct attribute altered_time = TEXT_COLUMN("ALTTIME");
const struct attribute cluster_date = TEXT_COLUMN("CLUSDATE");
const struct attribute cluster_time = TEXT_COLUMN("CLUSTIME");
const struct attribute cluster_qmgr = TEXT_COLUMN("CLUSQMGR");
const struct attribute cluster_qmid = TEXT_COLUMN("QMID");
const struct attribute cluster_queue_type = {
    "CLUSQT", VALUE_CHOICE,
    .choices = CHOICES({"QALIAS", OBJECT_QALIAS}, {"QLOCAL", OBJECT_QLOCAL}, {"QMGR", OBJECT_QMGR},
                       {"QREMOTE", OBJECT_QREMOTE})};

static const struct attribute channel_wanted = TEXT_COLUMN("CHANNEL");
static const struct attribute definition = {
    "DEFTYPE", VALUE_CHOICE,
    .choices =
        CHOICES({"CLUSRCVR", MEMBER_RECEIVER}, {"CLUSSDR", MEMBER_EXPLICIT_SENDER},
                {"CLUSSDRA", MEMBER_AUTO_SENDER}, {"CLUSSDRB", MEMBER_AUTO_EXPLICIT_SENDER})};
static const struct attribute role = {"QMTYPE", VALUE_CHOICE,
                                      .choices = CHOICES({"NORMAL", 0}, {"REPOS", 1})};
static const struct attribute suspended = {"SUSPEND", VALUE_CHOICE, .choices = NO_OR_YES};
static const struct attribute transmission_queue = TEXT_COLUMN("XMITQ");

/* All but the clusters, since a row is about one cluster. */
static void row_attributes(struct result *result, const struct attributes *attributes)
{
    for (enum attr attr = 0; attr < ATTR_COUNT; attr++) {
        if (!attributes_have(attributes, attr) || attr == ATTR_CLUSTER || attr == ATTR_CLUSNL)
            continue;
        const struct attribute *attribute = attribute_of(attributes_type(attributes), attr);
        if (attribute_is_number(attribute))
            row_int(result, attribute, attr_int(attributes, attr));
        else
            row_text(result, attribute, attr_text(attributes, attr));
    }
}

static void end_cluster_row(struct result *result, const char *id, const char *heading,
                            int64_t altered_ms, int64_t learned_ms)
{
    struct moment altered = moment_of(altered_ms);
    struct moment learned = moment_of(learned_ms);
    row_text(result, &altered_date, altered.date);
    row_text(result, &altered_time, altered.time);
    row_text(result, &cluster_date, learned.date);
    row_text(result, &cluster_time, learned.time);
    row_sort(result);
    row_end(result, id, heading);
}

static void instance_row(void *context, const struct instance_view *instance)
{
    struct result *result = context;
    if (!generic_name_matches(result->command->name, instance->name) ||
        !command_wants(result->command, &cluster_wanted, instance->cluster))
        return;
    row_key_text(result, &queue_name, instance->name);
    row_key_int(result, &queue_type, OBJECT_QCLUSTER);
    row_attributes(result, instance->attributes);
    row_text(result, &cluster_wanted, instance->cluster);
    row_text(result, &cluster_qmgr, instance->qmgr);
    row_int(result, &cluster_queue_type, instance->type);
    row_text(result, &cluster_qmid, instance->qmid);
    end_cluster_row(result, "AMQ8409I", "Display Queue details.", instance->altered_ms,
                    instance->learned_ms);
}

void cluster_queue_rows(const struct admin *admin, struct result *result)
{
    cluster_each_instance(admin->cluster, instance_row, result);
}

static void member_row(void *context, const struct member_view *member)
{
    struct result *result = context;
    const struct command *command = result->command;
    if (!generic_name_matches(command->name, member->name) ||
        !command_wants(command, &cluster_wanted, member->cluster) ||
        !command_wants(command, &channel_wanted, member->channel))
        return;
    row_key_text(result, &cluster_qmgr, member->name);
    row_key_text(result, &channel_wanted, member->channel);
    row_key_text(result, &cluster_wanted, member->cluster);
    row_attributes(result, member->attributes);
    row_int(result, &definition, member->definition);
    row_text(result, &cluster_qmid, member->qmid);
    row_int(result, &role, member->full_repository);
    row_int(result, &channel_status, member->state);
    row_int(result, &suspended, member->suspended);
    row_text(result, &transmission_queue, member->xmitq);
    end_cluster_row(result, "AMQ8441I", "Display Cluster Queue Manager details.",
                    member->altered_ms, member->learned_ms);
}

static void display_members(const struct admin *admin, const struct command *command,
                            struct result *result)
{
    cluster_each_member(admin->cluster, member_row, result);
    if (result->rows == 0)
        result_not_found(result, command->name);
}

const struct command_type cluster_display_commands[] = {
    {"DISPLAY", "CLUSQMGR", .name = &cluster_qmgr,
     .types = TYPE_BIT(OBJECT_CLUSRCVR) | TYPE_BIT(OBJECT_CLUSSDR),
     .parameters = ATTRIBUTES(&cluster_wanted, &channel_wanted),
     .columns = ATTRIBUTES(&channel_wanted, &cluster_date, &cluster_time, &definition,
                           &cluster_qmid, &role, &channel_status, &suspended, &transmission_queue),
     .absent_columns = WORDS("VERSION"), .pcf_command = 70, .run = display_members},
    {0},
};
