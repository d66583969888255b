// expect: error
// says: "stowaway" is outside reweave's control
// A thread that a class loader starts is not controlled, so no run with it can pass.
public class ThreadEscapes {
    static final class Helper { static int calls; }

    public static void main(String[] args) throws Exception {
        Thread stowaway = new Thread(() -> Helper.calls++, "stowaway");
        new ClassLoader() {
            @Override
            public Class<?> loadClass(String name) throws ClassNotFoundException {
                stowaway.start();
                return super.loadClass(name);
            }
        }.loadClass("java.lang.String");
        stowaway.join();
    }
}
