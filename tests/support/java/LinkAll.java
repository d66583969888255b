// Usage: LinkAll jdk|library ORIGINAL.jar REWRITTEN.jar
//
// Links, and so verifies, every rewritten class without running any of it. A class that does not link
// is a fault unless its original would not either, as when it needs an optional library. The last line
// counts the classes that linked, those that could not, and the faults.
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

public class LinkAll {
    /** The JVM knows these by identity, so there can be no copies. None has code that it would verify. */
    private static final Set<String> UNIQUE =
            Set.of("java.lang.Object", "java.lang.String", "java.lang.Cloneable", "java.io.Serializable");

    interface Loader {
        Class<?> load(String name) throws ReflectiveOperationException;
    }

    static Map<String, byte[]> read(String jar) throws IOException {
        Map<String, byte[]> classes = new TreeMap<>();
        try (ZipFile zip = new ZipFile(jar)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                String file = entry.getName();
                // A dash marks module-info, package-info, and the versions under META-INF.
                if (file.endsWith(".class") && !file.contains("-")) {
                    String name = file.substring(0, file.lastIndexOf('.')).replace('/', '.');
                    classes.put(name, zip.getInputStream(entry).readAllBytes());
                }
            }
        }
        classes.keySet().removeAll(UNIQUE);
        return classes;
    }

    static Loader libraryLoader(Map<String, byte[]> classes) {
        return new ClassLoader(ClassLoader.getPlatformClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                byte[] bytes = classes.get(name);
                if (bytes == null) {
                    return super.loadClass(name, resolve);
                }
                Class<?> loaded = findLoadedClass(name);
                return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
            }
        } ::loadClass;
    }

    /**
     * Only the boot loader and a platform loader may define java.* classes, so the copies go into a second
     * platform loader. That would find the JDK's own classes if it were ever asked for one, so all the
     * copies are defined before any is linked, and each after its supertypes.
     */
    static final class JdkLoader implements Loader {
        private final Map<String, byte[]> classes;
        /** A class, or the error that defining it gave. */
        private final Map<String, Object> defined = new TreeMap<>();
        private final ClassLoader loader;
        private final Method define = ClassLoader.class.getDeclaredMethod("defineClass1", ClassLoader.class,
                String.class, byte[].class, int.class, int.class, ProtectionDomain.class, String.class);

        JdkLoader(Map<String, byte[]> classes) throws ReflectiveOperationException {
            Method boot = Class.forName("jdk.internal.loader.ClassLoaders").getDeclaredMethod("bootLoader");
            Constructor<?> constructor =
                    ClassLoader.getPlatformClassLoader().getClass().getDeclaredConstructors()[0];
            boot.setAccessible(true);
            constructor.setAccessible(true);
            define.setAccessible(true);
            this.classes = classes;
            this.loader = (ClassLoader) constructor.newInstance(boot.invoke(null));
            for (String name : classes.keySet()) {
                define(name);
            }
        }

        private void define(String name) throws ReflectiveOperationException {
            byte[] bytes = classes.get(name);
            if (bytes == null || defined.containsKey(name)) {
                return;
            }
            Class<?> own = Class.forName(name, false, ClassLoader.getSystemClassLoader());
            if (own.getSuperclass() != null) {
                define(own.getSuperclass().getName());
            }
            for (Class<?> type : own.getInterfaces()) {
                define(type.getName());
            }
            try {
                defined.put(name, define.invoke(null, loader, name, bytes, 0, bytes.length, null, null));
            } catch (InvocationTargetException e) {
                defined.put(name, e.getCause());
            }
        }

        @Override
        public Class<?> load(String name) {
            if (defined.get(name) instanceof LinkageError) {
                throw(LinkageError) defined.get(name);
            }
            return (Class<?>) defined.get(name);
        }
    }

    /**
     * What only a boot class may do: extend reflection's accessors, and call Object.finalize on any object.
     */
    static boolean needsBootLoader(LinkageError error) {
        return error.toString().contains("cannot access jdk/internal/reflect superclass")
                || error.toString().matches("(?s).*Bad access to protected data.*invokeFinalize.*");
    }

    static boolean failsAlike(LinkageError error, LinkageError before) {
        return before != null && before.getClass() == error.getClass();
    }

    /** HotSpot links a class before it lists its fields. */
    static LinkageError link(Loader loader, String name) throws ReflectiveOperationException {
        try {
            loader.load(name).getFields();
            return null;
        } catch (LinkageError e) {
            return e;
        }
    }

    public static void main(String[] args) throws Exception {
        boolean isJdk = args[0].equals("jdk");
        Map<String, byte[]> classes = read(args[2]);
        Loader rewritten = isJdk ? new JdkLoader(classes) : libraryLoader(classes);
        Loader original = isJdk ? null : libraryLoader(read(args[1]));
        Set<String> reported = new HashSet<>();
        int linked = 0;
        int unlinkable = 0;
        int faults = 0;
        for (String name : classes.keySet()) {
            LinkageError error = link(rewritten, name);
            if (error == null) {
                linked++;
            } else if (isJdk ? needsBootLoader(error) : failsAlike(error, link(original, name))) {
                unlinkable++;
            } else {
                faults++;
                // A fault in one class shows again in each of its subclasses.
                if (reported.add(error.toString())) {
                    System.err.println(name + ": " + error);
                }
            }
        }
        System.out.println(linked + " linked, " + unlinkable + " unlinkable, " + faults + " faults");
        System.exit(faults == 0 ? 0 : 1);
    }
}
