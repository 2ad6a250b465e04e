package jms;

import static jms.Harness.*;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.LongStream;

/** Counts operations, and keeps their latencies, while it is open. */
final class Window {
    private LongStream.Builder latencies;
    private long[] split;
    private long began, ended;
    private boolean open;

    synchronized void record(long since, int node) {
        if (!open) {
            return;
        }
        latencies.add(System.nanoTime() - since);
        split[node]++;
    }

    synchronized void begin() {
        latencies = LongStream.builder();
        split = new long[option("ports").split(",").length];
        mark("begin");
        began = System.nanoTime();
        open = true;
    }

    synchronized void end() {
        open = false;
        ended = System.nanoTime();
        mark("end");
    }

    /** While tries are left, an 'r' on standard input discards the window and times another. */
    void warmUpAndTime() throws Exception {
        Thread.sleep(1000L * number("warmup"));
        int tries = number("tries");
        do {
            begin();
            Thread.sleep(1000L * number("seconds"));
            end();
        } while (--tries > 0 && System.in.read() == 'r');
        stopping = true;
    }

    void report(int operationsEach, int messagesEach, String extra) {
        long[] sorted = latencies.build().sorted().toArray();
        int n = sorted.length;
        if (n == 0) {
            fail("nothing completed in the timed window");
        }
        System.out.printf(Locale.ROOT,
                "{\"rate\":%.1f,\"p50_ms\":%.3f,\"p99_ms\":%.3f,\"messages\":%d,"
                        + "\"verified\":%d,\"split\":%s%s}%n",
                1e9 * n * operationsEach / (ended - began), sorted[n / 2] / 1e6,
                sorted[(int) (n * 0.99)] / 1e6, (long) n * messagesEach, ledger.received.get(),
                Arrays.toString(split), extra);
    }
}
