package reweave.junit.child;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The files that pass between the command and this jar: texts in UTF-8, each ended by a zero byte. */
public final class Fields {
    private Fields() {}

    public static void write(Path file, List<String> fields) throws IOException {
        Files.write(file, encode(fields));
    }

    static byte[] encode(List<String> fields) {
        StringBuilder text = new StringBuilder();
        for (String field : fields) {
            text.append(field.replace("\0", "\\x00")).append('\0');
        }
        return text.toString().getBytes(StandardCharsets.UTF_8);
    }

    public static List<String> read(Path file) throws IOException {
        List<String> fields =
                List.of(new String(Files.readAllBytes(file), StandardCharsets.UTF_8).split("\0", -1));
        return fields.subList(0, fields.size() - 1);
    }
}
