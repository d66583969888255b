import java.lang.reflect.Method;
import java.util.Arrays;

/** Usage: RunPlain CLASS ARGS... Calls a main method over and over, with nothing controlling its threads. */
final class RunPlain {
    public static void main(String[] args) throws Exception {
        Method main = Class.forName(args[0]).getMethod("main", String[].class);
        Object arguments = Arrays.copyOfRange(args, 1, args.length);
        Tally tally = new Tally();

        while (true) {
            main.invoke(null, arguments);
            tally.add();
        }
    }
}
