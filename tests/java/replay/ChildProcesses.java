// Threads run child processes at once, one of which says more than a pipe holds.
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

public class ChildProcesses {
    public static void main(String[] args) throws InterruptedException {
        Workers.race(worker -> {
            Process counter = new ProcessBuilder("seq", worker == 0 ? "30000" : "3").start();
            long lines = new BufferedReader(new InputStreamReader(counter.getInputStream())).lines().count();
            List<Process> children = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                children.add(new ProcessBuilder("cat").start());
            }
            int statuses = counter.waitFor();
            for (Process child : children) {
                child.getOutputStream().close();
                statuses += child.onExit().get().exitValue();
            }
            return lines + " " + statuses;
        });
    }
}
