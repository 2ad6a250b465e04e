package jms;

import static jms.Harness.*;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Every message must arrive exactly once. */
final class Ledger {
    final AtomicLong sent = new AtomicLong(), received = new AtomicLong();
    private final Map<Integer, BitSet> seen = new HashMap<>();

    synchronized void arrived(Stamp stamp) {
        BitSet bits = seen.computeIfAbsent(stamp.source(), source -> new BitSet());
        if (bits.get(stamp.sequence())) {
            fail("duplicated: " + stamp);
        }
        bits.set(stamp.sequence());
        received.incrementAndGet();
    }

    void settle() throws InterruptedException {
        await("messages lost", () -> received.get() >= sent.get());
        Thread.sleep(300); // time for a late duplicate to show
        synchronized (this) {
            if (received.get() != sent.get()) {
                fail("more received than sent");
            }
            for (BitSet bits : seen.values()) {
                if (bits.cardinality() != bits.length()) {
                    fail("gap at " + bits.nextClearBit(0));
                }
            }
        }
    }
}
