package rooms;

/** A hotel room, whose guests can move to another. */
public final class Room {
    private int guests;

    public Room(int guests) {
        this.guests = guests;
    }

    /** The bug: two moves in opposite directions take the same two locks in opposite orders. */
    public synchronized void moveGuestTo(Room other) {
        guests--;
        other.admit();
    }

    public synchronized void admit() {
        guests++;
    }

    public synchronized int guests() {
        return guests;
    }
}
