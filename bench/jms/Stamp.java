package jms;

/** The first 16 bytes of every body. */
record Stamp(int source, int sequence, long sentAt) {
    static Stamp now(int source, int sequence) {
        return new Stamp(source, sequence, System.nanoTime());
    }
}
