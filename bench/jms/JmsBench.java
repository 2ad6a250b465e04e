package jms;

import static jms.Harness.*;

import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One Jakarta JMS load driver for every broker; docs/performance.md describes the scenarios.
 *
 * <pre>
 * JmsBench --vendor artemis|rabbitmq|mq --host H --ports P[,P,P] [--qmgrs Q[,Q,Q]]
 *          --scenario roundtrip|stream|cluster|deep [--persistent true] [--clients 1]
 *          [--warmup 40] [--seconds 5] [--tries 1] [--depth 500000]
 * </pre>
 *
 * Prints marks ("# begin", "# end", "# first") for whoever samples the broker, then one JSON line.
 * Exits 1 if a message is lost, duplicated or of the wrong length.
 */
public final class JmsBench {
    static void roundtrip() throws Exception {
        AtomicInteger running = new AtomicInteger(number("clients"));
        for (int n = 1; n <= number("clients"); n++) {
            int id = n;
            Client responder = new Client(0, persistent(), BODY).to("BENCH.REP." + n);
            responder.receive("BENCH.REQ." + n, request -> {
                ledger.arrived(request);
                responder.send(new Stamp(id + 1000, request.sequence(), request.sentAt()));
                responder.commit();
            });
            Client requester = new Client(0, persistent(), BODY).to("BENCH.REQ." + n);
            requester.send(Stamp.now(id, 0));
            requester.commit();
            requester.receive("BENCH.REP." + n, reply -> {
                requester.commit();
                window.record(reply.sentAt(), 0);
                ledger.arrived(reply);
                if (stopping) {
                    running.decrementAndGet();
                } else {
                    requester.send(Stamp.now(id, reply.sequence() + 1));
                    requester.commit();
                }
            });
        }
        window.warmUpAndTime();
        await("a request or reply was lost", () -> running.get() == 0);
        ledger.settle();
        window.report(1, 2, "");
    }

    /** Producers use node 0; as many consumers are dealt over the given nodes. */
    static void stream(String queue, int... nodes) throws Exception {
        Set<Integer> reached = ConcurrentHashMap.newKeySet();
        for (int n = 0; n < Math.max(number("clients"), nodes.length); n++) {
            int node = nodes[n % nodes.length];
            new Client(node, false, BODY).listen(queue, stamp -> {
                reached.add(node);
                if (stamp.source() == PROBE) {
                    return;
                }
                window.record(stamp.sentAt(), node);
                ledger.arrived(stamp);
            });
        }
        Client prober = new Client(0, false, BODY);
        retry(() -> { // a cluster needs a moment to learn its routes
            if (prober.producer == null) {
                prober.to(queue);
            }
            prober.send(Stamp.now(PROBE, 0));
            if (reached.size() < nodes.length) {
                throw new JMSException("not every node is reached");
            }
        });
        List<Thread> producers = new ArrayList<>();
        for (int n = 1; n <= number("clients"); n++) {
            int id = n;
            Client client = new Client(0, false, BODY).to(queue);
            producers.add(spawn(() -> {
                for (int sequence = 0; !stopping; sequence++) {
                    client.send(Stamp.now(id, sequence));
                }
            }));
        }
        window.warmUpAndTime();
        long backlog = ledger.sent.get() - ledger.received.get();
        await("a send never returned", () -> producers.stream().noneMatch(Thread::isAlive));
        ledger.settle();
        window.report(1, 1, ",\"backlog\":" + backlog);
    }

    /**
     * Fills the queue, waits for a byte on standard input (the broker is being restarted), and
     * drains it.
     */
    static void deep() throws Exception {
        Client filler = new Client(0, true, DEEP_BODY).to("BENCH.DEEP");
        int batches = number("depth") / BATCH;
        window.begin();
        for (int batch = 0; batch < batches; batch++) {
            long since = System.nanoTime();
            for (int i = 0; i < BATCH; i++) {
                filler.send(Stamp.now(1, batch * BATCH + i));
            }
            filler.commit();
            window.record(since, 0);
        }
        filler.connection.close();
        window.end();
        System.in.read();
        retry(() -> {
            Client drainer = new Client(0, true, DEEP_BODY);
            drainer.receive("BENCH.DEEP", stamp -> {
                if (ledger.received.get() == 0) {
                    mark("first");
                }
                ledger.arrived(stamp);
                if (ledger.received.get() % BATCH == 0) {
                    drainer.commit();
                }
            });
        });
        ledger.settle();
        window.report(BATCH, BATCH, "");
    }

    public static void main(String[] args) {
        orFail(() -> {
            for (int i = 0; i < args.length; i += 2) {
                options.put(args[i].substring(2), args[i + 1]);
            }
            switch (option("scenario")) {
                case "roundtrip" -> roundtrip();
                case "stream" -> stream("BENCH.STREAM", 0);
                case "cluster" -> stream("BENCH.CLUSTER", 1, 2);
                case "deep" -> deep();
                default -> fail("unknown scenario " + option("scenario"));
            }
        });
        Runtime.getRuntime().halt(0);
    }
}
