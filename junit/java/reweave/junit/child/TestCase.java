package reweave.junit.child;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One test, as the command knows it. The first three words of {@link #fields} are RunTest's arguments. */
public final class TestCase {
    public static final String PLATFORM = "junit5";
    public static final String JUNIT4 = "junit4";
    public static final String TESTNG = "testng";

    /** In an id, this stands for the number of an invocation, which the command counts up from 1. */
    static final String EACH = "*";

    private static final Pattern UNSAFE = Pattern.compile("[^ -~]|[%*]");
    private static final Pattern ESCAPED = Pattern.compile("%(\\p{XDigit}{4})");

    final String framework;
    final String className;
    /** What the framework needs to find the test again. It is escaped already. */
    final String id;
    /** The method's name, by which users select it. */
    final String method;
    final String name;

    TestCase(String framework, String className, String id, String method, String name) {
        this.framework = framework;
        this.className = className;
        this.id = id;
        this.method = method;
        this.name = name;
    }

    public List<String> fields() {
        return List.of(framework, escape(className), id, className, name);
    }

    /** The JVM decodes its arguments by the locale, so only ASCII is sure to arrive. */
    static String escape(String text) {
        return UNSAFE.matcher(text).replaceAll(c
                -> String.format("%%%04x", (int) c.group().charAt(0))
                        + (c.group().length() > 1 ? String.format("%%%04x", (int) c.group().charAt(1)) : ""));
    }

    static String unescape(String text) {
        return text.indexOf('%') < 0
                ? text
                : ESCAPED.matcher(text).replaceAll(c
                        -> Matcher.quoteReplacement(String.valueOf((char) Integer.parseInt(c.group(1), 16))));
    }
}
