/* The values of enumerated attributes, under their usual names. options.h has MQPER_ and MQOO_. */
#pragma once

#include "mq/options.h"

/* Queues */
enum {
    MQQT_LOCAL = 1,
    MQQT_MODEL = 2,
    MQQT_ALIAS = 3,
    MQQT_REMOTE = 6,
    MQQT_CLUSTER = 7,

    MQQDT_PREDEFINED = 1,
    MQQDT_PERMANENT_DYNAMIC = 2,
    MQQDT_TEMPORARY_DYNAMIC = 3,

    MQQA_GET_ALLOWED = 0,
    MQQA_GET_INHIBITED = 1,
    MQQA_PUT_ALLOWED = 0,
    MQQA_PUT_INHIBITED = 1,
    MQQA_NOT_SHAREABLE = 0,
    MQQA_SHAREABLE = 1,
    MQQA_BACKOUT_NOT_HARDENED = 0,
    MQQA_BACKOUT_HARDENED = 1,

    MQUS_NORMAL = 0,
    MQUS_TRANSMISSION = 1,

    MQMDS_PRIORITY = 0,
    MQMDS_FIFO = 1,

    MQPRT_SYNC_RESPONSE = 1,
    MQPRT_ASYNC_RESPONSE = 2,

    MQREADA_NO = 0,
    MQREADA_YES = 1,
    MQREADA_DISABLED = 2,

    MQPROP_COMPATIBILITY = 0,
    MQPROP_NONE = 1,
    MQPROP_ALL = 2,
    MQPROP_FORCE_MQRFH2 = 3,
    MQPROP_V6COMPAT = 4,

    MQNPM_CLASS_NORMAL = 0,
    MQNPM_CLASS_HIGH = 10,
};

/* Clusters */
enum {
    MQBND_BIND_ON_OPEN = 0,
    MQBND_BIND_NOT_FIXED = 1,
    MQBND_BIND_ON_GROUP = 2,

    MQCLWL_USEQ_LOCAL = 0,
    MQCLWL_USEQ_ANY = 1,
    MQCLWL_USEQ_AS_Q_MGR = -3,
};

/* Channels and listeners */
enum {
    MQXPT_TCP = 2,

    MQNPMS_NORMAL = 1,
    MQNPMS_FAST = 2,

    MQUSEDLQ_NO = 1,
    MQUSEDLQ_YES = 2,

    MQPA_DEFAULT = 1,
    MQPA_CONTEXT = 2,

    MQSVC_CONTROL_Q_MGR = 0,
    MQSVC_CONTROL_Q_MGR_START = 1,
    MQSVC_CONTROL_MANUAL = 2,
};

/* Security */
enum {
    MQCHLA_DISABLED = 0,
    MQCHLA_ENABLED = 1,

    MQCHK_OPTIONAL = 0,
    MQCHK_NONE = 1,
    MQCHK_REQUIRED_ADMIN = 2,
    MQCHK_REQUIRED = 3,
    MQCHK_AS_Q_MGR = 4,

    MQADPCTX_NO = 0,
    MQADPCTX_YES = 1,
};

/* Clusters */
enum {
    MQCLXQ_CHANNEL = 1,

    RESCUE_NO = 0,
    RESCUE_YES = 1,
    RESCUE_ALL = 2,
};

/* What Covey says that it is */
enum {
    COVEY_COMMAND_LEVEL = 945,
    MQPL_UNIX = 3,
};
