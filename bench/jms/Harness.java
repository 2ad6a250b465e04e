package jms;

import jakarta.jms.JMSException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The options, and what all of a run's threads share. */
final class Harness {
    static final int BODY = 2048, DEEP_BODY = 1024, BATCH = 1000, PROBE = -1, PATIENCE_S = 180;

    static final Map<String, String> options = new HashMap<>(Map.of("persistent", "true", "clients",
            "1", "warmup", "40", "seconds", "5", "tries", "1", "depth", "500000"));
    static final Ledger ledger = new Ledger();
    static final Window window = new Window();
    static volatile boolean stopping;

    interface Task {
        void run() throws Exception;
    }

    interface Handler {
        void on(Stamp stamp) throws Exception;
    }

    static String option(String name) {
        if (!options.containsKey(name)) {
            fail("--" + name + " is required");
        }
        return options.get(name);
    }

    static int number(String name) {
        return Integer.parseInt(option(name));
    }

    static boolean persistent() {
        return Boolean.parseBoolean(option("persistent"));
    }

    static boolean rabbit() {
        return option("vendor").equals("rabbitmq");
    }

    static void mark(String name) {
        System.out.println("# " + name);
    }

    static void retry(Task task) throws Exception {
        for (long since = System.nanoTime();; Thread.sleep(20)) {
            try {
                task.run();
                return;
            } catch (JMSException e) {
                if (System.nanoTime() - since > PATIENCE_S * 1e9) {
                    throw e;
                }
            }
        }
    }

    /** Waits as long as messages keep arriving, and 30 seconds more. */
    static void await(String complaint, BooleanSupplier done) throws InterruptedException {
        long count = -1, since = 0;
        for (; !done.getAsBoolean(); Thread.sleep(10)) {
            if (count != ledger.received.get()) {
                count = ledger.received.get();
                since = System.nanoTime();
            }
            if (System.nanoTime() - since > 30e9) {
                fail(complaint);
            }
        }
    }

    static Thread spawn(Task task) {
        Thread thread = new Thread(() -> orFail(task));
        thread.start();
        return thread;
    }

    static void orFail(Task task) {
        try {
            task.run();
        } catch (Throwable e) {
            e.printStackTrace();
            fail(e.toString());
        }
    }

    static void fail(String why) {
        System.err.println("JmsBench: " + why + " (sent " + ledger.sent + ", received "
                + ledger.received + ")");
        Runtime.getRuntime().halt(1);
    }
}
