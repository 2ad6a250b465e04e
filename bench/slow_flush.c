/* Makes every flush of a process slower, as on a disk with no protected cache.
 *
 *     cc -shared -fPIC -O2 -o slow_flush.so bench/slow_flush.c
 *     SLOW_FLUSH_MS=5 LD_PRELOAD=$PWD/slow_flush.so covey run QM1 */
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct timespec delay;

__attribute__((constructor)) static void read_delay(void)
{
    const char *text = getenv("SLOW_FLUSH_MS");
    long long ns = text ? (long long)(strtod(text, NULL) * 1e6) : 0;
    delay = (struct timespec){.tv_sec = ns / 1000000000, .tv_nsec = ns % 1000000000};
}

static int flush_slowly(long call, int file)
{
    for (struct timespec left = delay; nanosleep(&left, &left) != 0 && errno == EINTR;)
        continue;
    return (int)syscall(call, file);
}

int fdatasync(int file)
{
    return flush_slowly(SYS_fdatasync, file);
}

int fsync(int file)
{
    return flush_slowly(SYS_fsync, file);
}
