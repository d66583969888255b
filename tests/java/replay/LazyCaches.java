// Threads are all the first to format, log and introspect, each of which fills caches in the JDK.
import java.beans.Introspector;
import java.math.BigInteger;
import java.text.NumberFormat;
import java.text.SimpleDateFormat;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.FormatStyle;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.logging.Level;
import java.util.logging.Logger;

public class LazyCaches {
    public static void main(String[] args) throws InterruptedException {
        Workers.race(worker -> {
            Logger.getLogger("shop.orders").log(Level.INFO, "order {0}", worker);
            System.getLogger("shop").log(System.Logger.Level.DEBUG, "not shown");
            DateTimeFormatter full = DateTimeFormatter.ofLocalizedDateTime(FormatStyle.FULL);
            return List.of(String.format("%,d %8.3f %tF", 1_234_567, Math.PI, new Date()),
                    NumberFormat.getCurrencyInstance(Locale.GERMANY).format(1.5),
                    new SimpleDateFormat("EEE MMM zzzz").format(new Date()),
                    full.withLocale(Locale.FRANCE).format(ZonedDateTime.now(ZoneId.of("Europe/Paris"))),
                    BigInteger.TEN.pow(3_000).toString().length(), "\u20ac\u20ac".hashCode(),
                    "\u20ac".getBytes("ISO-8859-15").length,
                    Introspector.getBeanInfo(Date.class).getPropertyDescriptors().length);
        });
    }
}
