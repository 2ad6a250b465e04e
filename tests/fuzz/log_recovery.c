/* The input is a list of edits to a small log that has indexes, a batch of several frames and
 * recycled segments. Frames can be given right checksums again afterwards, so that what lies
 * behind the checksums is reached too. Whatever the edits, nothing may crash. */
#include "base/check.h"
#include "fakes/store_rig.h"
#include "store/inventory.h"
#include "store/verify.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

enum {
    SEGMENT_BYTES = 32 * 1024,
    EDITS_MAX = 16,
};

enum edit {
    EDIT_BYTES,
    EDIT_HEADER,
    EDIT_RECORDS,
    EDIT_REMOVE,
    EDIT_TRUNCATE,
    EDIT_RENAME,
    EDIT_COUNT,
};

static const struct sim_disk *original(void)
{
    static struct rig *rig;
    if (rig)
        return rig->disk;
    rig = rig_new(1, SEGMENT_BYTES);
    for (int round = 0; round < 22; round++) {
        for (int i = 0; i < 4; i++)
            rig_put(rig, (size_t)i * 900)->saved.padding = round == 12 ? 9000 : 0;
        for (int i = 0; i < 3 && round > 4; i++)
            rig_remove(rig, rig_oldest(rig));
        REQUIRE(rig_commit(rig));
        rig_settle(rig);
    }
    REQUIRE(store_counters(rig->store)->indexes_written > 0);
    rig_crash(rig);
    return rig->disk;
}

static void overwrite(struct writer *file, size_t offset, struct slice bytes)
{
    if (offset < file->length && bytes.length > 0)
        memcpy(file->bytes + offset, bytes.bytes, MIN(bytes.length, file->length - offset));
}

static struct slice part_of(const struct writer *file, size_t offset, size_t length)
{
    offset = MIN(offset, file->length);
    return slice_of(writer_slice(file).bytes + offset, MIN(length, file->length - offset));
}

static void edit_frame(struct writer *file, bool is_index, enum edit edit, struct reader *in)
{
    struct frame frame;
    size_t start = 0;
    size_t records;
    for (unsigned skip = read_u8(in) % 8;; skip--) {
        if (!frame_read_header(part_of(file, start, FRAME_HEADER_BYTES), &frame))
            return;
        records = start + FRAME_HEADER_BYTES + (is_index ? 0 : frame.body_bytes);
        if (skip == 0)
            break;
        start = is_index ? records + frame.record_bytes : start + frame_size(&frame);
    }
    size_t offset = edit == EDIT_HEADER ? start + read_u8(in) % FRAME_HEADER_BYTES
                                        : records + read_u8(in) % (frame.record_bytes + 1);
    overwrite(file, offset, read_slice(in, read_u8(in) % 16));
    frame_read_header(part_of(file, start, FRAME_HEADER_BYTES), &frame);
    frame.record_checksum = checksum(0, part_of(file, records, frame.record_bytes));
    struct writer header = {0};
    frame_write_header(&header, &frame);
    overwrite(file, start, writer_slice(&header));
    writer_free(&header);
}

static void edit_file(struct sim_disk *sim, struct file_name name, bool is_index, struct reader *in)
{
    struct writer file = {0};
    write_slice(&file, sim_disk_contents(sim, name.text));
    enum edit edit = read_u8(in) % EDIT_COUNT;
    struct disk *disk = sim_disk_interface(sim);
    disk_run_step(disk, (struct disk_step){DISK_REMOVE, .name = name.text});
    size_t place =
        edit == EDIT_BYTES || edit == EDIT_TRUNCATE ? read_u16(in) % (file.length + 1) : 0;
    if (edit == EDIT_BYTES) {
        overwrite(&file, place, read_slice(in, read_u8(in)));
    } else if (edit == EDIT_TRUNCATE) {
        file.length = place;
    } else if (edit == EDIT_RENAME) {
        enum file_kind kind = read_u8(in) % FILE_KIND_COUNT;
        name = file_name(kind, read_u8(in) % 16);
    } else if (edit != EDIT_REMOVE) {
        edit_frame(&file, is_index, edit, in);
    }
    struct disk_step steps[] = {
        {DISK_ALLOCATE, .name = name.text},
        {DISK_WRITE, name.text, .length = file.length, .bytes = file.bytes}};
    if (edit != EDIT_REMOVE)
        disk->run(disk, steps, ARRAY_LENGTH(steps));
    writer_free(&file);
}

static void apply_edit(struct sim_disk *sim, struct reader *in)
{
    struct inventory inventory;
    struct error error;
    REQUIRE(inventory_take(&inventory, sim_disk_interface(sim), &error));
    uint8_t choice = read_u8(in);
    enum file_kind kind = choice & 1 ? FILE_INDEX : FILE_SEGMENT;
    size_t count = inventory.files[kind].count;
    if (count > 0)
        edit_file(sim, file_name(kind, inventory.files[kind].at[choice / 2 % count].number),
                  kind == FILE_INDEX, in);
    inventory_free(&inventory);
}

/* A salvage gives a log that is sound, whatever it started from. */
static void verify_and_salvage(struct disk *disk)
{
    struct error error;
    struct findings findings = {0};
    struct sim_disk *salvaged = sim_disk_new(2);
    if (log_verify(disk, &(struct findings){0}, &error) &&
        log_salvage(disk, sim_disk_interface(salvaged), 2, &(struct findings){0}, &error))
        REQUIRE(log_verify(sim_disk_interface(salvaged), &findings, &error) &&
                findings_clean(&findings));
    sim_disk_free(salvaged);
}

static void release_body(struct store_read *read, struct blob *body)
{
    (void)read;
    blob_release(body);
}

static void use(struct rig *rig)
{
    for (int round = 0; round < 12; round++) {
        struct thing *oldest = rig_oldest(rig);
        struct store_read read = {.done = release_body};
        if (oldest && store_has_body(&oldest->item))
            store_read_body(rig->store, &oldest->item, &read);
        if (oldest)
            rig_remove(rig, oldest);
        rig_put(rig, 9000);
        REQUIRE(rig_commit(rig));
        rig_settle(rig);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct rig *rig = rig_on(sim_disk_clone(original(), 1), SEGMENT_BYTES);
    struct reader in = reader_of(slice_of(bytes, length));
    for (int edits = 0; in.rest.length > 0 && !in.failed && edits < EDITS_MAX; edits++)
        apply_edit(rig->disk, &in);
    verify_and_salvage(sim_disk_interface(rig->disk));
    if (rig_open(rig))
        use(rig);
    rig_free(rig);
    return 0;
}
