import com.ibm.mq.MQException;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.constants.CMQC;
import java.util.Hashtable;

/** A queue manager on this machine, written NAME:PORT. */
record Member(String name, int port) {
    static Member parse(String text) {
        String[] parts = text.split(":");
        return new Member(parts[0], Integer.parseInt(parts[1]));
    }

    MQQueueManager connect() throws MQException {
        Hashtable<String, Object> properties = new Hashtable<>();
        properties.put(CMQC.HOST_NAME_PROPERTY, "127.0.0.1");
        properties.put(CMQC.PORT_PROPERTY, port);
        properties.put(CMQC.CHANNEL_PROPERTY, "SYSTEM.DEF.SVRCONN");
        return new MQQueueManager(name, properties);
    }
}
