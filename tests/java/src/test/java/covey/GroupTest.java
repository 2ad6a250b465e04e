package covey;

import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import javax.jms.Connection;
import javax.jms.Message;
import javax.jms.Queue;
import javax.jms.Session;
import javax.jms.TextMessage;
import org.junit.jupiter.api.Test;

/** Groups and segments, over both of the ways that the client gets. */
class GroupTest extends AgainstCovey {
    private static final List<String> CHANNELS = List.of(SHARED, UNSHARED);
    private static final int WHOLE = MQGMO_LOGICAL_ORDER | MQGMO_ALL_MSGS_AVAILABLE;

    private static void putPart(MQQueue queue, int flags, String text) throws Exception {
        MQMessage message = message(text);
        message.messageFlags = flags;
        message.persistence = MQPER_PERSISTENT;
        queue.put(message, putOptions(MQPMO_LOGICAL_ORDER));
    }

    @Test
    void interleavedGroupsComeOneAfterTheOther() throws Exception {
        for (String channel : CHANNELS) {
            String name = defineQueue("");
            MQQueue a = open(channel, name);
            MQQueue b = open(channel, name);
            putPart(a, MQMF_MSG_IN_GROUP, "a1");
            putPart(b, MQMF_MSG_IN_GROUP, "b1");
            putPart(b, MQMF_LAST_MSG_IN_GROUP, "b2");
            putPart(a, MQMF_LAST_MSG_IN_GROUP, "a2");
            put(a, 0, "x");
            assertEquals(List.of("a1", "a2", "b1", "b2", "x"),
                drain(b, MQGMO_BROWSE_NEXT | MQGMO_LOGICAL_ORDER));
            assertReason(MQRC_INCONSISTENT_BROWSE, () -> get(b, MQGMO_BROWSE_NEXT));

            List<String> seen = new ArrayList<>();
            MQGetMessageOptions options = getOptions(WHOLE);
            for (int count = 0; count < 5; count++) {
                MQMessage got = new MQMessage();
                a.get(got, options);
                seen.add((text(got) + options.groupStatus).strip());
            }
            assertEquals(List.of("a1G", "a2L", "b1G", "b2L", "x"), seen);
        }
    }

    @Test
    void aWaitingGetWakesWhenItsGroupIsWholeAndABackoutStartsItAgain() throws Exception {
        for (String channel : CHANNELS) {
            String name = defineQueue("");
            MQQueue out = open(channel, name);
            MQQueueManager getter = connect(channel);
            MQQueue in = getter.accessQueue(name, ALL_ACCESS);
            putPart(out, MQMF_MSG_IN_GROUP, "1");
            putPart(out, MQMF_MSG_IN_GROUP, "2");
            assertEquals(List.of(), drain(in, WHOLE));
            FutureTask<MQMessage> first =
                blockedIn(() -> get(in, WHOLE | MQGMO_WAIT | MQGMO_SYNCPOINT));
            putPart(out, MQMF_LAST_MSG_IN_GROUP, "3");
            assertEquals("1", text(first.get()));
            assertReason(MQRC_INCONSISTENT_UOW, () -> get(in, WHOLE));
            getter.backout();
            assertEquals(List.of("1", "2", "3"), drain(in, WHOLE));
        }
    }

    @Test
    void leavingAGroupInTheMiddleIsAWarning() throws Exception {
        for (String channel : CHANNELS) {
            MQQueue queue = open(channel, defineQueue(""));
            putPart(queue, MQMF_MSG_IN_GROUP, "1");
            putPart(queue, MQMF_LAST_MSG_IN_GROUP, "2");
            get(queue, MQGMO_LOGICAL_ORDER);
            assertEquals(MQCC_WARNING,
                assertReason(MQRC_INCOMPLETE_GROUP, () -> get(queue, 0)).completionCode);
            assertEquals(0, queue.getCurrentDepth());
        }
    }

    @Test
    void segmentsAreJoinedAfterACrashIntoMoreThanTheQueueTakesAtOnce() throws Exception {
        for (String channel : CHANNELS) {
            String name = defineQueue("MAXMSGL(40000)");
            MQQueue out = open(channel, name);
            StringBuilder whole = new StringBuilder();
            for (char letter = 'a'; letter <= 'z'; letter++) {
                String segment = String.valueOf(letter).repeat(40_000);
                assertEquals(List.of(), drain(out, MQGMO_COMPLETE_MSG));
                putPart(out, letter == 'z' ? MQMF_LAST_SEGMENT : MQMF_SEGMENT, segment);
                whole.append(segment);
            }
            covey.killAndRestart();
            MQQueue in = open(channel, name);
            MQGetMessageOptions options = getOptions(MQGMO_BROWSE_FIRST);
            in.get(new MQMessage(), options);
            assertEquals(MQSS_SEGMENT, options.segmentStatus);
            assertEquals(List.of(whole.toString()), drain(in, MQGMO_COMPLETE_MSG));
            assertEquals(0, in.getCurrentDepth());
        }
    }

    @Test
    void jmsGroupsAreTheSameGroups() throws Exception {
        for (String channel : CHANNELS) {
            String name = defineQueue("");
            MQQueue base = open(channel, name);
            try (Connection connection = factory(channel).createConnection()) {
                connection.start();
                Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
                Queue queue = session.createQueue("queue:///" + name + "?targetClient=1");
                for (int number = 2; number > 0; number--) {
                    Message message = session.createTextMessage("part " + number);
                    message.setStringProperty("JMSXGroupID", "order 7");
                    message.setIntProperty("JMSXGroupSeq", number);
                    message.setBooleanProperty("JMS_IBM_Last_Msg_In_Group", number == 2);
                    session.createProducer(queue).send(message);
                }
                assertEquals(List.of("part 1", "part 2"), drain(base, MQGMO_BROWSE_NEXT | WHOLE));
                Message got = session.createConsumer(queue).receiveNoWait();
                assertEquals("part 2", ((TextMessage) got).getText());
                assertEquals(2, got.getIntProperty("JMSXGroupSeq"));
            }
        }
    }
}
