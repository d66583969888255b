// Threads race for the lines of standard input.
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Objects;

public class SharedInput {
    public static void main(String[] args) throws InterruptedException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        Workers.race(worker -> Objects.requireNonNull(input.readLine()));
    }
}
