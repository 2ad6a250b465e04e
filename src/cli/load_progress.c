#include "cli/load_progress.h"

#include <sodium.h>

#include "cli/mqsc_client.h"

/* The answer comes after a flush, so the last commit of a run that was killed shows by then. */
static bool define_queue(const char *qmgr, struct error *error)
{
    struct mqsc_client mqsc;
    if (!mqsc_client_open(&mqsc, qmgr, error))
        return false;
    struct writer report = {0};
    enum mqsc_outcome outcome = mqsc_client_run(
        &mqsc,
        "DEFINE QLOCAL(" LOAD_PROGRESS_QUEUE ") DESCR('How far each unfinished covey load got') "
        "CLUSTER(' ') CLUSNL(' ') USAGE(NORMAL) PUT(ENABLED) GET(ENABLED) SHARE "
        "MAXDEPTH(999999999) "
        "MAXMSGL(1024) REPLACE",
        &report);
    if (outcome == MQSC_UNANSWERED)
        *error = mqsc.failure;
    else if (outcome != MQSC_DONE)
        fail(error, "Cannot define " LOAD_PROGRESS_QUEUE ": %s", writer_text(&report));
    writer_free(&report);
    mqsc_client_close(&mqsc);
    return outcome == MQSC_DONE;
}

/* Having none is no failure. */
static enum reason get_record(struct load_progress *progress, int32_t options, uint64_t *loaded)
{
    struct client_get get = {
        .options = options, .match_options = MQMO_MATCH_CORREL_ID, .md = mqmd_default};
    get.md.correlation_id = progress->key;
    enum reason reason = client_get(progress->client, progress->handle, &get);
    struct reader in = reader_of(get.data);
    *loaded = reason == MQRC_NONE ? read_u64(&in) : 0;
    return reason == MQRC_NO_MSG_AVAILABLE ? MQRC_NONE : reason;
}

bool load_progress_open(struct load_progress *progress, struct client *client, const char *qmgr,
                        const struct mq_id *file, const char *queue, struct error *error)
{
    *progress = (struct load_progress){.client = client};
    crypto_generichash(progress->key.bytes, sizeof progress->key, (const uint8_t *)queue,
                       strlen(queue), file->bytes, sizeof *file);
    if (!define_queue(qmgr, error))
        return false;
    enum reason reason =
        client_open(client, &(struct client_object){.name = LOAD_PROGRESS_QUEUE},
                    MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_OUTPUT, &progress->handle, NULL);
    if (reason == MQRC_NONE)
        reason = get_record(progress, MQGMO_BROWSE_FIRST, &progress->loaded);
    return reason == MQRC_NONE ||
           fail(error, "Cannot read " LOAD_PROGRESS_QUEUE ": %s", describe_reason(reason).text);
}

enum reason load_progress_save(struct load_progress *progress, uint64_t loaded)
{
    enum reason reason = get_record(progress, MQGMO_SYNCPOINT, &(uint64_t){0});
    if (reason != MQRC_NONE)
        return reason;
    struct mqmd md = mqmd_default;
    md.persistence = MQPER_PERSISTENT;
    md.correlation_id = progress->key;
    struct writer data = {0};
    write_u64(&data, loaded);
    reason = client_put(progress->client, progress->handle, MQPMO_SYNCPOINT | MQPMO_SYNC_RESPONSE,
                        &md, writer_slice(&data), NULL);
    writer_free(&data);
    return reason;
}

enum reason load_progress_forget(struct load_progress *progress)
{
    return get_record(progress, MQGMO_NO_SYNCPOINT, &(uint64_t){0});
}
