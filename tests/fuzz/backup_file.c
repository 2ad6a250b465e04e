/* A backup to restore. If the first byte is odd, the rest is a list of counted chunks, which get
 * their framing and checksums here. What is restored must be a log that loses no record. */
#include "base/check.h"
#include "fakes/sim_disk.h"
#include "store/archive.h"
#include "store/format.h"
#include "store/verify.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void frame_chunks(struct writer *out, struct reader *in)
{
    write_slice(out, slice_of_text("COVEYBAK"));
    write_u32(out, 1);
    uint32_t sum = checksum(0, writer_slice(out));
    while (in->rest.length > 0 && !in->failed) {
        size_t start = out->length;
        struct slice chunk = read_counted(in);
        write_u32(out, (uint32_t)chunk.length);
        write_slice(out, chunk);
        sum = checksum(sum, slice_of(out->bytes + start, out->length - start));
        write_u32(out, sum);
    }
}

static bool take(void *context, void *bytes, size_t length, size_t *count, struct error *error)
{
    (void)error;
    struct reader *in = context;
    *count = MIN(length, in->rest.length);
    read_bytes(in, bytes, *count);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct reader in = reader_of(slice_of(bytes, length));
    struct writer file = {0};
    if (read_u8(&in) & 1)
        frame_chunks(&file, &in);
    else
        write_slice(&file, in.rest);
    in = reader_of(writer_slice(&file));

    struct sim_disk *sim = sim_disk_new(1);
    struct disk *disk = sim_disk_interface(sim);
    struct archive archive = {.context = &in, .read = take};
    struct findings findings = {0};
    struct error error;
    char label[ARCHIVE_LABEL_SIZE];
    if (archive_read_label(&archive, label, &error) &&
        archive_restore(&archive, disk, 1, SEGMENT_BYTES_MIN, &findings, &error))
        REQUIRE(log_verify(disk, &findings, &error) && findings.counts[FINDING_LOST_RECORDS] == 0 &&
                findings.counts[FINDING_OTHER_DAMAGE] == 0);
    archive_free(&archive);
    sim_disk_free(sim);
    writer_free(&file);
    return 0;
}
