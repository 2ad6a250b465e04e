package covey;

import static com.ibm.mq.constants.CMQC.*;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.headers.MQDLH;
import com.ibm.mq.headers.MQMDE;
import com.ibm.mq.headers.MQXQH;
import java.util.List;
import javax.jms.JMSContext;
import javax.jms.Message;
import javax.jms.Queue;
import org.junit.jupiter.api.Test;

/** Reports, and headers as IBM's own classes read and write them. */
class ReportTest extends AgainstCovey {
    private static MQMessage asking(int report, String replyTo, String text) throws Exception {
        MQMessage message = message(text);
        message.report = report;
        message.replyToQueueName = replyTo;
        return message;
    }

    @Test
    void arrivalAndDeliveryAreConfirmedAtTheCommit() throws Exception {
        String replyTo = defineQueue("");
        MQQueue reports = open(SHARED, replyTo);
        MQQueueManager connection = connect(SHARED);
        MQQueue queue = connection.accessQueue(defineQueue(""), ALL_ACCESS);
        MQMessage sent = asking(MQRO_COA | MQRO_COD_WITH_DATA, replyTo, "x".repeat(150));
        queue.put(sent, putOptions(MQPMO_SYNCPOINT));
        assertEquals(List.of(), drain(reports, 0));
        connection.commit();
        MQMessage arrival = get(reports, 0);
        assertEquals(MQMT_REPORT, arrival.messageType);
        assertEquals(MQFB_COA, arrival.feedback);
        assertEquals(MQAT_QMGR, arrival.putApplicationType);
        assertArrayEquals(sent.messageId, arrival.correlationId);
        assertEquals("", text(arrival));

        get(queue, MQGMO_SYNCPOINT);
        connection.backout();
        get(queue, MQGMO_SYNCPOINT);
        assertEquals(List.of(), drain(reports, 0));
        connection.commit();
        assertEquals(List.of("x".repeat(100)), drain(reports, 0));
    }

    @Test
    void aJmsProgramHearsOfExpiryWithItsPropertiesIntact() throws Exception {
        String name = defineQueue("");
        MQQueue browser = open(SHARED, name);
        try (JMSContext context = factory(SHARED).createContext()) {
            Queue replyTo = context.createQueue(defineQueue(""));
            Message sent = context.createTextMessage("y".repeat(150));
            sent.setStringProperty("order", "7");
            sent.setIntProperty("JMS_IBM_Report_Expiration", MQRO_EXPIRATION_WITH_DATA);
            sent.setJMSReplyTo(replyTo);
            context.createProducer().setTimeToLive(100).send(context.createQueue(name), sent);
            Covey.await("the expiry", () -> drain(browser, MQGMO_BROWSE_NEXT).isEmpty()
                && browser.getCurrentDepth() == 0);
            // The depth falls at once, but a persistent report is shown only after its flush.
            Message report = context.createConsumer(replyTo).receive(30_000);
            assertEquals(MQFB_EXPIRATION, report.getIntProperty("JMS_IBM_Feedback"));
            assertEquals(sent.getJMSMessageID(), report.getJMSCorrelationID());
            assertEquals("7", report.getStringProperty("order"));
            assertEquals("y".repeat(100), report.getBody(String.class));
        }
    }

    @Test
    void aReportForAQueueThatThePutterMayNotUseIsADeadLetter() throws Exception {
        String dead = defineQueue("");
        covey.mqsc("DEFINE QLOCAL(PAYROLL)\nALTER QMGR DEADQ(" + dead + ")");
        open(SHARED, defineQueue("")).put(asking(MQRO_COA_WITH_FULL_DATA, "PAYROLL", "a raise"));
        MQMessage letter = get(open(SHARED, dead), 0);
        MQDLH header = new MQDLH(letter);
        assertEquals(MQRC_NOT_AUTHORIZED, header.getReason());
        assertEquals("PAYROLL", header.getDestQName().strip());
        assertEquals("a raise", text(letter));
        assertEquals(List.of("0"), covey.display("QLOCAL(PAYROLL)", "CURDEPTH"));
        assertTrue(covey.log().contains("PROFILE('PAYROLL')"), covey.log());
    }

    @Test
    void aTransmissionHeaderAndAnExtensionAreUnderstood() throws Exception {
        MQQueue queue = open(SHARED, defineQueue("USAGE(XMITQ)"));
        assertReason(MQRC_XQH_ERROR, () -> put(queue, 0, "no header"));
        MQXQH header = new MQXQH();
        header.setRemoteQName("THERE");
        header.setRemoteQMgrName("FAR");
        header.getMsgDesc().setFormat(MQFMT_MD_EXTENSION);
        header.getMsgDesc().setEncoding(MQENC_NATIVE);
        MQMDE extension = new MQMDE();
        extension.setGroupId(id("group"));
        extension.setMsgSeqNumber(3);
        extension.setMsgFlags(MQMF_MSG_IN_GROUP);
        MQMessage sent = new MQMessage();
        sent.format = MQFMT_XMIT_Q_HEADER;
        header.write(sent);
        extension.write(sent);
        sent.write("cargo".getBytes(UTF_8));
        queue.put(sent);

        MQMessage got = get(queue, 0);
        assertEquals("THERE", new MQXQH(got).getRemoteQName().strip());
        assertEquals("cargo", text(got));
        assertArrayEquals(id("group"), got.groupId);
        assertEquals(3, got.messageSequenceNumber);
    }
}
