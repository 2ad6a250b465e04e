#include "store/internal.h"

static void run_finisher(struct disk_job *job)
{
    struct task *task = CONTAINER_OF(job, struct task, job);
    list_remove(&task->node);
    if (task->finish && !task->store->failed)
        task->finish(task->store, task);
    task_free(task);
}

struct task *task_new(struct store *store, enum disk_lane lane, task_finisher *finish)
{
    struct task *task = NEW(struct task);
    task->job = (struct disk_job){.lane = lane, .done = run_finisher};
    task->store = store;
    task->finish = finish;
    return task;
}

void task_add_bytes(struct task *task, enum disk_action action, uint64_t offset, struct slice bytes)
{
    ARRAY_NEXT(task->steps) = (struct disk_step){
        .action = action,
        .name = task->name.text,
        .new_name = action == DISK_RENAME || action == DISK_RECYCLE ? task->new_name.text : NULL,
        .offset = offset,
        .length = bytes.length,
        .bytes = (void *)bytes.bytes,
    };
}

void task_add(struct task *task, enum disk_action action)
{
    task_add_bytes(task, action, 0, slice_of(NULL, 0));
}

void task_submit(struct task *task)
{
    task->job.steps = task->steps.at;
    task->job.step_count = task->steps.count;
    list_append(&task->store->tasks, &task->node);
    task->store->disk->submit(task->store->disk, &task->job);
}

void task_free(struct task *task)
{
    list_remove(&task->node);
    ARRAY_FREE(task->steps);
    writer_free(&task->bytes);
    blob_release(task->blob);
    free(task);
}

static void removed(struct store *store, struct task *task)
{
    if (task->job.error)
        store_report(store, "CVY1007W",
                     "Log file %s is no longer needed, but cannot be removed: %s. The next start "
                     "tries again.",
                     task->name.text, strerror(task->job.error));
    store->review_wanted = true;
}

void remove_later(struct store *store, struct file_name name)
{
    struct task *task = task_new(store, DISK_LANE_UPKEEP, removed);
    task->name = name;
    task_add(task, DISK_REMOVE);
    task_submit(task);
}
