#include "cli/qmgr_dial.h"

#include "base/text.h"
#include "server/home.h"

#define TRANSPORT "/TCP/"

enum {
    CONNECT_PATIENCE_MS = 30 * 1000
};

bool server_route_read(struct server_route *route, const char *text)
{
    const char *transport = text ? strcasestr(text, TRANSPORT) : NULL;
    if (!transport || transport == text || transport - text > MQ_CHANNEL_NAME_LENGTH)
        return false;
    text_copy(route->channel, (size_t)(transport - text) + 1, text);
    const char *rest = route->addresses = transport + strlen(TRANSPORT);
    return mq_conn_name_next(&rest, &(struct mq_address){0});
}

bool dial_server(struct stream *stream, const struct server_route *route,
                 struct mq_address *reached, struct error *error)
{
    for (const char *rest = route->addresses; mq_conn_name_next(&rest, reached);) {
        stream->bounds.deadline_ms = stream_clock_ms() + CONNECT_PATIENCE_MS;
        if (stream_dial(stream, reached->host, reached->port, error))
            return true;
    }
    return false;
}

bool dial_home(struct stream *stream, const char *qmgr, struct error *error)
{
    struct qm_directory directory;
    stream->socket =
        qm_directory_open(&directory, qmgr, error) ? qm_directory_connect(&directory, error) : -1;
    qm_directory_close(&directory);
    return stream->socket >= 0;
}
