package covey;

import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQException;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An orderly stop that finds consumers in full flow. */
class StopTest extends AgainstCovey {
    private static final int ROUNDS = 5;
    private static final int CONSUMERS = 8;

    /** Gets until that fails, and then disconnects, which commits. */
    private FutureTask<Void> consume(String channel, String name, int options,
        Queue<String> texts) throws Exception {
        MQQueueManager connection = connect(channel);
        MQQueue queue = connection.accessQueue(name, ALL_ACCESS);
        return blockedIn(() -> {
            try {
                while (true) {
                    texts.add(text(get(queue, options | MQGMO_WAIT | MQGMO_FAIL_IF_QUIESCING)));
                    Thread.sleep(1);
                }
            } catch (MQException end) {
                connection.disconnect();
                return null;
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {MQGMO_NO_SYNCPOINT, MQGMO_SYNCPOINT})
    void everyMessageIsSeenOrStays(int options) throws Exception {
        String channel = defineChannel("SHARECNV(1)");
        String name = defineQueue("MAXDEPTH(99999)");
        List<String> sent = IntStream.range(0, 5000).mapToObj(Integer::toString).toList();
        covey.run(String.join("\n", sent), "put", Covey.NAME, name, "--persistent");
        Queue<String> texts = new ConcurrentLinkedQueue<>();
        for (int round = 0; round < ROUNDS; round++) {
            List<FutureTask<Void>> consumers = new ArrayList<>();
            for (int i = 0; i < CONSUMERS; i++) {
                consumers.add(consume(channel, name, options, texts));
            }
            covey.stop();
            for (FutureTask<Void> consumer : consumers) {
                consumer.get();
            }
            covey.start();
        }
        texts.addAll(covey.run("", "get", Covey.NAME, name).lines().toList());
        List<String> lost = new ArrayList<>(sent);
        lost.removeAll(new HashSet<>(texts));
        assertEquals(List.of(), lost);
    }
}
