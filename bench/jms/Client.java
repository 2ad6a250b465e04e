package jms;

import static jms.Harness.*;

import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One Connection with one Session, used by one thread at a time. */
final class Client {
    final Connection connection;
    final Session session;
    final boolean transacted;
    final byte[] out, in;
    MessageProducer producer;

    Client(int node, boolean transacted, int size) throws Exception {
        this.transacted = transacted;
        connection = factory(node).createConnection();
        session = connection.createSession(
                transacted, transacted ? Session.SESSION_TRANSACTED : Session.AUTO_ACKNOWLEDGE);
        in = new byte[size];
        out = new byte[size];
        new Random(1).nextBytes(out);
    }

    Client to(String queue) throws JMSException {
        producer = session.createProducer(session.createQueue(queue));
        producer.setDeliveryMode(
                persistent() ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
        return this;
    }

    void send(Stamp stamp) throws Exception {
        ByteBuffer.wrap(out)
                .putInt(stamp.source())
                .putInt(stamp.sequence())
                .putLong(stamp.sentAt());
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(out);
        if (stamp.source() != PROBE) {
            ledger.sent.incrementAndGet();
        }
        if (rabbit() && persistent() && !transacted) {
            sendConfirmed(message);
        } else {
            producer.send(message);
        }
    }

    /** RabbitMQ's plain send() does not wait for the broker; this waits for a publisher confirm. */
    private void sendConfirmed(Message message) throws Exception {
        CompletableFuture<Message> confirm = new CompletableFuture<>();
        producer.send(message, new CompletionListener() {
            @Override
            public void onCompletion(Message m) {
                confirm.complete(m);
            }
            @Override
            public void onException(Message m, Exception e) {
                confirm.completeExceptionally(e);
            }
        });
        confirm.get(PATIENCE_S, TimeUnit.SECONDS);
    }

    void commit() throws JMSException {
        if (transacted) {
            session.commit();
        }
    }

    void listen(String queue, Handler handler) throws JMSException {
        session.createConsumer(session.createQueue(queue))
                .setMessageListener(message -> orFail(() -> handler.on(read(message))));
        connection.start();
    }

    /** A receive() loop, except on RabbitMQ, whose receive() sleeps between polls. */
    void receive(String queue, Handler handler) throws JMSException {
        if (rabbit()) {
            listen(queue, handler);
            return;
        }
        MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
        connection.start();
        spawn(() -> {
            while (true) {
                Message message = consumer.receive(10_000);
                if (message != null) {
                    handler.on(read(message));
                }
            }
        });
    }

    private Stamp read(Message message) throws JMSException {
        BytesMessage bytes = (BytesMessage) message;
        if (bytes.getBodyLength() != in.length) {
            fail("body of " + bytes.getBodyLength() + " bytes");
        }
        bytes.readBytes(in);
        ByteBuffer head = ByteBuffer.wrap(in);
        return new Stamp(head.getInt(), head.getInt(), head.getLong());
    }

    static ConnectionFactory factory(int node) throws Exception {
        String host = option("host");
        int port = Integer.parseInt(option("ports").split(",")[node]);
        return switch (option("vendor")) {
            // By default Artemis's client spreads its connections over the whole cluster.
            case "artemis" -> (ConnectionFactory) Class
                    .forName("org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory")
                    .getConstructor(String.class)
                    .newInstance(
                            "tcp://" + host + ":" + port + "?useTopologyForLoadBalancing=false");
            case "rabbitmq" -> bean("com.rabbitmq.jms.admin.RMQConnectionFactory",
                    Map.of("Host", host, "Port", port, "OnMessageTimeoutMs", 1000 * PATIENCE_S));
            case "mq" -> bean("com.ibm.mq.jakarta.jms.MQConnectionFactory",
                    Map.of("HostName", host, "Port", port, "Channel", "SYSTEM.DEF.SVRCONN",
                            "QueueManager", option("qmgrs").split(",")[node], "TransportType", 1));
            default -> throw new IllegalArgumentException("unknown vendor " + option("vendor"));
        };
    }

    static ConnectionFactory bean(String name, Map<String, Object> properties) throws Exception {
        Object bean = Class.forName(name).getConstructor().newInstance();
        for (Map.Entry<String, Object> p : properties.entrySet()) {
            Class<?> type = p.getValue() instanceof Integer ? int.class : String.class;
            bean.getClass().getMethod("set" + p.getKey(), type).invoke(bean, p.getValue());
        }
        return (ConnectionFactory) bean;
    }
}
