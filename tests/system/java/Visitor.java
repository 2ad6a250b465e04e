import com.ibm.mq.MQException;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.constants.CMQC;
import java.util.Hashtable;
import java.util.Scanner;

/**
 * Connects once for each line of standard input, and answers as Driver does. A line is: host, port,
 * channel, user, password or "-", and "connect", "put QUEUE" or "get QUEUE". A put is answered with
 * the user that the queue manager wrote into the message.
 */
public final class Visitor {
    public static void main(String[] arguments) {
        Scanner input = new Scanner(System.in);
        while (input.hasNextLine()) {
            try {
                System.out.println("ok " + visit(input.nextLine().split(" ")));
            } catch (MQException refusal) {
                System.out.println("refused " + refusal.reasonCode);
            }
        }
        System.exit(0);
    }

    private static String visit(String[] words) throws MQException {
        Hashtable<String, Object> properties = new Hashtable<>();
        properties.put(CMQC.HOST_NAME_PROPERTY, words[0]);
        properties.put(CMQC.PORT_PROPERTY, Integer.valueOf(words[1]));
        properties.put(CMQC.CHANNEL_PROPERTY, words[2]);
        properties.put(CMQC.USER_ID_PROPERTY, words[3]);
        boolean hasPassword = !words[4].equals("-");
        properties.put(CMQC.USE_MQCSP_AUTHENTICATION_PROPERTY, hasPassword);
        if (hasPassword) {
            properties.put(CMQC.PASSWORD_PROPERTY, words[4]);
        }
        MQQueueManager manager = new MQQueueManager("", properties);
        try {
            MQMessage message = new MQMessage();
            if (words[5].equals("put")) {
                manager.put(words[6], message);
            } else if (words[5].equals("get")) {
                MQQueue queue = manager.accessQueue(words[6], CMQC.MQOO_INPUT_SHARED);
                queue.get(message);
            }
            return message.userId;
        } finally {
            manager.disconnect();
        }
    }
}
