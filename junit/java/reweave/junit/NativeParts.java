package reweave.junit;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Unpacks the command, the agent and their libraries from this jar into the user's cache, once. */
final class NativeParts {
    private static final String PLATFORM =
            System.getProperty("os.name") + "-" + System.getProperty("os.arch");
    private static final String PREFIX = "META-INF/native/" + PLATFORM.replace("amd64", "x86_64") + "/";
    private static final String COMMAND = "bin/reweave";

    private static Path home;

    private NativeParts() {}

    static synchronized Path command() throws IOException {
        if (home == null) {
            Path jar = ThisJvm.sourceOf(NativeParts.class);
            try (ZipFile zip = new ZipFile(jar.toFile())) {
                home = unpack(jar, zip);
            }
        }
        return home.resolve(COMMAND);
    }

    private static Path unpack(Path jar, ZipFile zip) throws IOException {
        List<ZipEntry> parts = new ArrayList<>();
        long version = 0;
        for (ZipEntry entry : Collections.list(zip.entries())) {
            version = 31 * version + entry.getCrc();
            if (entry.getName().startsWith(PREFIX) && !entry.isDirectory()) {
                parts.add(entry);
            }
        }
        if (parts.isEmpty()) {
            throw new IOException(
                    "this jar has no reweave for " + PLATFORM + "; -Dreweave=off runs the tests as usual");
        }
        Path folder = cache().resolve(Long.toHexString(version));
        if (Files.isExecutable(folder.resolve(COMMAND))) {
            return folder;
        }

        Path draft = Files.createTempDirectory(folder.getParent(), "unpacking");
        for (ZipEntry part : parts) {
            Path file = draft.resolve(part.getName().substring(PREFIX.length()));
            Files.createDirectories(file.getParent());
            try (InputStream in = zip.getInputStream(part)) {
                Files.copy(in, file);
            }
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
        }
        Files.copy(jar, draft.resolve("lib/reweave-junit.jar"));
        return publish(draft, folder);
    }

    /** Several test JVMs may be unpacking at once, and the first to finish wins. */
    private static Path publish(Path draft, Path folder) throws IOException {
        try {
            return Files.move(draft, folder, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException taken) {
            try (Stream<Path> files = Files.walk(draft)) {
                files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
            }
            if (!Files.isExecutable(folder.resolve(COMMAND))) {
                throw new IOException("cannot unpack a runnable reweave into " + folder
                                + "; delete that folder, or set XDG_CACHE_HOME",
                        taken);
            }
            return folder;
        }
    }

    /** A build in a container may have no home that it can write to. */
    private static Path cache() throws IOException {
        String setting = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        Path base = setting.startsWith("/") ? Path.of(setting)
                                            : Path.of(System.getProperty("user.home"), ".cache");
        try {
            if (base.isAbsolute() && Files.isWritable(Files.createDirectories(base.resolve("reweave")))) {
                return base.resolve("reweave");
            }
        } catch (IOException readOnly) {
            // The build's own folder will do.
        }
        return Files.createDirectories(
                Command.outputFolder().toAbsolutePath().resolveSibling("reweave-cache"));
    }
}
