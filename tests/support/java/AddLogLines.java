import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;

/**
 * Puts log lines before statements chosen at random, and compiles the results. Arguments: the first seed, how
 * many seeds, the lines for each file, a folder, a class path, and the files. Each seed gets a subfolder.
 */
public class AddLogLines {
    /** The # stands for a parameter of the enclosing method or lambda. */
    private static final String[] LINES = {
            "System.out.println(\"added \" + Thread.currentThread() + \" \" + #);",
            "System.out.printf(\"added %s at %d%n\", #, System.nanoTime());",
            "System.err.println(\"added \" + new Object() + \" \" + System.identityHashCode(#));",
            "if (System.nanoTime() != 0) System.out.println(\"added at \" + java.time.Instant.now());",
            "java.util.logging.Logger.getLogger(\"added\").info(\"with \" + #);",
            "org.slf4j.LoggerFactory.getLogger(\"added\").info(\"with {} at {}\", #, System.currentTimeMillis());",
    };

    private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();

    private static final class Place {
        int offset;
        String parameter;
    }

    private static final class PlaceFinder extends TreeScanner<Void, String> {
        final List<Place> places = new ArrayList<>();
        CompilationUnitTree unit;
        SourcePositions positions;

        private static String first(List<? extends VariableTree> parameters) {
            return parameters.isEmpty() ? "\"nothing\"" : parameters.get(0).getName().toString();
        }

        @Override
        public Void visitMethod(MethodTree method, String parameter) {
            return super.visitMethod(method, first(method.getParameters()));
        }

        @Override
        public Void visitLambdaExpression(LambdaExpressionTree lambda, String parameter) {
            return super.visitLambdaExpression(lambda, first(lambda.getParameters()));
        }

        @Override
        public Void visitBlock(BlockTree block, String parameter) {
            for (StatementTree statement : block.getStatements()) {
                if (!statement.toString().matches("(?s)(super|this)\\(.*")) {
                    Place place = new Place();
                    place.offset = (int) positions.getStartPosition(unit, statement);
                    place.parameter = parameter;
                    places.add(place);
                }
            }
            return super.visitBlock(block, parameter);
        }
    }

    private static List<Place> findPlaces(Path file) throws IOException {
        JavacTask task = (JavacTask) COMPILER.getTask(null, null, null, null, null,
                COMPILER.getStandardFileManager(null, null, null).getJavaFileObjects(file));
        PlaceFinder finder = new PlaceFinder();

        finder.unit = task.parse().iterator().next();
        finder.positions = Trees.instance(task).getSourcePositions();
        finder.scan(finder.unit, PlaceFinder.first(List.of()));
        return finder.places;
    }

    private static String edit(Path file, int count, Random random) throws IOException {
        StringBuilder text = new StringBuilder(Files.readString(file));
        List<Place> places = findPlaces(file);

        Collections.shuffle(places, random);
        places = places.subList(0, Math.min(count, places.size()));
        places.sort(Comparator.comparingInt(place -> - place.offset));
        for (Place place : places) {
            text.insert(
                    place.offset, LINES[random.nextInt(LINES.length)].replace("#", place.parameter) + "\n");
        }
        return text.toString();
    }

    public static void main(String[] args) throws IOException {
        int firstSeed = Integer.parseInt(args[0]);

        for (int seed = firstSeed; seed < firstSeed + Integer.parseInt(args[1]); seed++) {
            Path folder = Files.createDirectories(Path.of(args[3], Integer.toString(seed)));
            List<String> command = new ArrayList<>(
                    List.of("-g", "-proc:none", "--release", "11", "-cp", args[4], "-d", folder.toString()));

            for (String name : List.of(args).subList(5, args.length)) {
                Path file = Path.of(name);
                Random random = new Random(31L * seed + file.getFileName().toString().hashCode());
                String edited = edit(file, Integer.parseInt(args[2]), random);

                command.add(Files.writeString(folder.resolve(file.getFileName()), edited).toString());
            }
            if (COMPILER.run(null, null, null, command.toArray(new String[0])) != 0) {
                System.exit(1);
            }
        }
    }
}
