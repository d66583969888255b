// jdk: 25
// Prints times that the JDK derives from what its class initialisers read of the clocks.
public class ClockOrigins {
    public static void main(String[] args) throws ReflectiveOperationException {
        for (String name : new String[] {
                     "jdk.internal.net.http.common.TimeSource", "sun.security.krb5.internal.KerberosTime"}) {
            Object now = Class.forName(name).getMethod("now").invoke(null);
            System.out.println(now + " " + now.hashCode());
        }
        System.out.println(new java.rmi.server.UID());
    }
}
