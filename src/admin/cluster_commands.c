/* SUSPEND and RESUME QMGR, and REFRESH and RESET CLUSTER. */
#include "admin/command_groups.h"
#include "base/text.h"
#include "qmgr/object.h"

static const struct attribute one_cluster = {"CLUSTER", VALUE_NAME, .max = MQ_NAME_LENGTH};
static const struct attribute cluster_list = {"CLUSNL", VALUE_NAME, .max = MQ_NAME_LENGTH};
static const struct attribute mode = {
    "MODE", VALUE_CHOICE, .initial = SUSPEND_QUIESCE,
    .choices =
        CHOICES({"QUIESCE", SUSPEND_QUIESCE}, {"FORCE", SUSPEND_FORCE}, {"DRAIN", SUSPEND_DRAIN})};
static const struct attribute repositories_too = {"REPOS", VALUE_CHOICE, .choices = NO_OR_YES};
static const struct attribute action = {"ACTION", VALUE_CHOICE,
                                        .choices = CHOICES({"FORCEREMOVE", 0})};
static const struct attribute qmid = {"QMID", VALUE_TEXT, .max = MQ_NAME_LENGTH};
static const struct attribute queues_too = {"QUEUES", VALUE_CHOICE, .choices = NO_OR_YES};

static bool check_clusters(const struct command *command, struct error *error)
{
    return !*command_text(command, &one_cluster) != !*command_text(command, &cluster_list) ||
           fail(error, "%s QMGR needs either CLUSTER or CLUSNL.", command->type->verb);
}

/* Changes the clusters that this queue manager is in, and fails if there are none. */
static bool set_suspended(const struct admin *admin, const struct command *command, bool suspend,
                          struct result *result)
{
    const char *names = command_text(command, &one_cluster);
    if (!*names) {
        const char *list_name = command_text(command, &cluster_list);
        const struct object *list = object_find(admin->qm, CLASS_NAMELIST, list_name);
        if (!list)
            return result_not_found(result, list_name);
        names = attr_text(list->attributes, ATTR_NAMES);
    }
    bool changed = false;
    for (const char *rest = names; *rest; rest += *rest == ',') {
        mq_name name;
        size_t length = strcspn(rest, ",");
        text_copy(name, MIN(length + 1, sizeof name), rest);
        changed |= suspend ? cluster_suspend(admin->cluster, name,
                                             (enum suspend_mode)command_int(command, &mode))
                           : cluster_resume(admin->cluster, name);
        rest += length;
    }
    return changed || result_fail(result, MQRC_CLUSTER_RESOLUTION_ERROR, "CVY6020E",
                                  "%s has no cluster-receiver channel in a cluster of that name "
                                  "(%.200s). See DISPLAY CLUSQMGR(*).",
                                  admin->qm->name, names);
}

static void suspend(const struct admin *admin, const struct command *command, struct result *result)
{
    if (!set_suspended(admin, command, true, result))
        return;
    result_say(result, "AMQ8557I", "SUSPEND QUEUE MANAGER accepted.");
    if (command_int(command, &mode) == SUSPEND_DRAIN)
        result_say(result, "CVY6070I", "DISPLAY DRAIN shows what remains on %s.", admin->qm->name);
}

static void resume(const struct admin *admin, const struct command *command, struct result *result)
{
    if (set_suspended(admin, command, false, result))
        result_say(result, "AMQ8556I", "RESUME QUEUE MANAGER accepted.");
}

static bool repository_obeyed(enum repository_outcome outcome, const char *cluster,
                              struct result *result)
{
    static const char *const causes[] = {
        [REPOSITORY_UNKNOWN_CLUSTER] =
            "this queue manager knows no cluster of that name. See DISPLAY CLUSQMGR(*)",
        [REPOSITORY_IS_FULL] = "a full repository cannot be refreshed with REPOS(YES)",
        [REPOSITORY_NOT_FULL] = "only a full repository can remove a member",
        [REPOSITORY_UNKNOWN_MEMBER] = "it has no such member. See DISPLAY CLUSQMGR(*) QMID",
        [REPOSITORY_AMBIGUOUS_MEMBER] =
            "several members have that name. Give one's QMID, from DISPLAY CLUSQMGR(*) QMID",
        [REPOSITORY_OWN_MEMBER] =
            "a queue manager cannot remove itself. To leave, blank CLUSTER on its cluster-receiver",
    };
    return outcome == REPOSITORY_DONE ||
           result_fail(result, MQRCCF_COMMAND_FAILED,
                       outcome == REPOSITORY_IS_FULL ? "AMQ9406E" : "CVY6021E", "Cluster %s: %s.",
                       cluster, causes[outcome]);
}

static bool check_refresh(const struct command *command, struct error *error)
{
    return !name_is_generic(command->name) || text_equal(command->name, "*") ||
           fail(error, "REFRESH CLUSTER takes one cluster's name, or an asterisk alone.");
}

static void refresh(const struct admin *admin, const struct command *command, struct result *result)
{
    if (repository_obeyed(
            cluster_refresh(admin->cluster, command->name, command_int(command, &repositories_too)),
            command->name, result))
        result_say(result, "AMQ8558I", "REFRESH CLUSTER accepted.");
}

static bool check_reset(const struct command *command, struct error *error)
{
    return !*command_text(command, &qmgr_name) != !*command_text(command, &qmid) ||
           fail(error, "RESET CLUSTER needs either QMNAME or QMID.");
}

static void reset(const struct admin *admin, const struct command *command, struct result *result)
{
    enum repository_outcome outcome =
        cluster_remove_member(admin->cluster, command->name, command_text(command, &qmgr_name),
                              command_text(command, &qmid), command_int(command, &queues_too));
    if (repository_obeyed(outcome, command->name, result))
        result_say(result, "AMQ8559I", "RESET CLUSTER accepted.");
}

const struct command_type cluster_commands[] = {
    {"REFRESH", "CLUSTER", .name = &one_cluster, .name_generic = true,
     .parameters = ATTRIBUTES(&repositories_too), .pcf_command = 73, .check = check_refresh,
     .run = refresh},
    {"RESET", "CLUSTER", .name = &one_cluster, .required = ATTRIBUTES(&action),
     .parameters = ATTRIBUTES(&qmgr_name, &qmid, &queues_too), .pcf_command = 74,
     .check = check_reset, .run = reset},
    {"SUSPEND", "QMGR", .parameters = ATTRIBUTES(&one_cluster, &cluster_list, &mode),
     .pcf_command = 72, .check = check_clusters, .run = suspend},
    {"RESUME", "QMGR", .parameters = ATTRIBUTES(&one_cluster, &cluster_list), .pcf_command = 71,
     .check = check_clusters, .run = resume},
    {0},
};
