import com.github.ajalt.clikt.core.CoreCliktCommandKt;
import java.nio.file.Path;
import org.pastalab.fray.core.TestRunner;
import org.pastalab.fray.core.command.Configuration;
import org.pastalab.fray.core.command.MainCommand;
import org.pastalab.fray.rmi.TestStatusObserver;

/** Fray's own command line, with a tally of the schedules that ran to their end. */
final class RunFray implements TestStatusObserver {
    private final Tally tally;

    private RunFray(Tally tally) {
        this.tally = tally;
    }

    @Override
    public void onExecutionStart() {}

    @Override
    public void onReportError(Throwable error) {}

    @Override
    public void onExecutionDone(Throwable bug) {
        tally.add();
    }

    @Override
    public void saveToReportFolder(Path folder) {}

    public static void main(String[] args) throws Exception {
        MainCommand command = new MainCommand();
        CoreCliktCommandKt.main(command, args);
        Configuration configuration = command.toConfiguration();

        configuration.getTestStatusObservers().add(new RunFray(new Tally()));
        new TestRunner(configuration).run();
    }
}
