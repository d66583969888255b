// Prints when the collector cleared references, in which order it queued them, and who finalized and cleaned.
import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

public class WhatTheCollectorDid {
    private static final int ROUNDS = 300;
    private static final List<String> CHORES = Collections.synchronizedList(new ArrayList<>());

    static final class Finalizable {
        private final int number;

        Finalizable(int number) {
            this.number = number;
        }

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            CHORES.add(Thread.currentThread().getName() + number);
        }
    }

    static final class Numbered extends WeakReference<Object> {
        final int number;

        Numbered(int number, ReferenceQueue<Object> queue) {
            super(new Object(), queue);
            this.number = number;
        }
    }

    /** Several times the heap passes through references that stay reachable, so a replay must let go too. */
    static long churn(Map<Object, Integer> table) {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        List<Reference<?>> references = new ArrayList<>();
        long seen = 0;
        for (int i = 0; i < ROUNDS; i++) {
            byte[] bulk = new byte[200_000];
            references.add(i % 2 == 0 ? new WeakReference<>(bulk) : new SoftReference<>(bulk));
            references.add(new Numbered(i, queue));
            table.put(new Object(), i);
            Numbered gone = (Numbered) queue.poll();
            seen = 31 * seen + (references.get(i).get() == null ? 1 : 0) + table.size()
                    + (gone == null ? 0 : gone.number);
        }
        return seen;
    }

    static void awaitInQueue(ReferenceQueue<Object> queue, List<Reference<?>> phantoms) {
        try {
            while (true) {
                CHORES.add("queued" + phantoms.indexOf(queue.remove(2)));
            }
        } catch (InterruptedException expected) {
            CHORES.add("interrupted " + Thread.currentThread().isInterrupted());
        }
    }

    @SuppressWarnings({"deprecation", "removal"})
    public static void main(String[] args) throws InterruptedException {
        Map<Object, Integer> table = Collections.synchronizedMap(new WeakHashMap<>());
        Workers.race(worker -> churn(table));

        Cleaner cleaner = Cleaner.create();
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        List<Reference<?>> phantoms = new ArrayList<>();
        List<Cleaner.Cleanable> cleanables = new ArrayList<>();
        for (int i = 0; i < ROUNDS; i++) {
            int number = i;
            phantoms.add(new PhantomReference<>(new Object(), queue));
            cleanables.add(cleaner.register(
                    new Object(), () -> CHORES.add(Thread.currentThread().getName() + number)));
            new Finalizable(i);
        }
        Thread waiter = new Thread(() -> awaitInQueue(queue, phantoms));
        waiter.start();
        System.out.println(phantoms.get(0).enqueue() + " " + phantoms.get(1).isEnqueued());
        System.gc();
        cleanables.forEach(Cleaner.Cleanable::clean);
        System.runFinalization();
        Thread.sleep(10);
        waiter.interrupt();
        waiter.join();
        System.out.println(CHORES.size() + " " + CHORES.hashCode());
    }
}
