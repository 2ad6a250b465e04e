#include "mq/reasons.h"

const char *reason_name(enum reason reason)
{
    switch (reason) {
#define X(name, number)                                                                            \
    case (number):                                                                                 \
        return "MQRC_" #name;
        MQ_REASONS(X)
#undef X
    }
    return "an unknown reason";
}
