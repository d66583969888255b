/* replay --debug and --break-at, with a real jdb. */
#include "common/clock.h"
#include "common/memory.h"
#include "tests/support/trial.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROGRAM "PausedInDebugger"
#define POLL_NANOS (10 * NANOS_PER_MILLI)

/* The program's limit is one second, and a thread that sleeps for three has otherwise diverged. */
#define PAUSE_NANOS (4 * NANOS_PER_SECOND)

struct session {
    struct process *replay;
    struct process *jdb;
    int input;
    /* How much of jdb's output has been looked at. */
    size_t seen;
};

static char *read_so_far(int file)
{
    char *path = memory_format("/proc/self/fd/%d", file);
    char *text = file_read(path, NULL);

    free(path);
    return text;
}

/* Waits until what follows `start` has the text and ends like this, and returns all there is. */
static char *await_text(const struct process *process, int file, size_t start, const char *text,
                        const char *end)
{
    int64_t deadline = clock_nanos(CLOCK_MONOTONIC) + PROCESS_DEFAULT_SECONDS * NANOS_PER_SECOND;

    for (;; clock_sleep(POLL_NANOS)) {
        bool has_ended = process_has_ended(process);
        char *all = read_so_far(file);

        if (strstr(all + start, text) && strcmp(all + strlen(all) - strlen(end), end) == 0)
            return all;
        if (has_ended || clock_nanos(CLOCK_MONOTONIC) > deadline)
            fail_msg("expected \"%s\" in: %s", text, all);
        free(all);
    }
}

/* jdb takes the next command for the right thread only once it has shown that thread's prompt. */
static void expect(struct session *session, const char *command, const char *answer)
{
    if (command)
        dprintf(session->input, "%s\n", command);
    char *all = await_text(session->jdb, session->jdb->out_fd, session->seen, answer, "[1] ");

    assert_null(strstr(all, "SyncPoint"));
    session->seen = strlen(all);
    free(all);
}

static bool has_socket(const char *description)
{
    FILE *sockets = fopen("/proc/net/tcp", "re");
    char line[256];
    bool is_found = false;

    assert_non_null(sockets);
    while (!is_found && fgets(line, sizeof line, sockets))
        is_found = strstr(line, description);
    fclose(sockets);
    return is_found;
}

static struct session attach(struct trial *trial, const char *options)
{
    static const char ANNOUNCEMENT[] = "waiting for a debugger on ";
    struct session session = {
        .replay = trial_start(trial, "reweave replay " TRIAL_SCHEDULE " --debug=0 %s", options)};
    char *said = await_text(session.replay, session.replay->err_fd, 0, ANNOUNCEMENT, "\n");
    char *address = strstr(said, ANNOUNCEMENT) + strlen(ANNOUNCEMENT);
    char *script = memory_format("exec %s/bin/jdb -J-XX:TieredStopAtLevel=1 -attach %.*s <commands",
                                 trial->jdk->home, (int)strcspn(address, ","), address);
    char *listener =
        memory_format(" 0100007F:%04lX 00000000:0000 0A ", strtoul(strchr(address, ':') + 1, NULL, 0));

    assert_true(has_socket(listener));
    file_write_text(scratch_path(&trial->scratch, "jdb.sh"), script);
    assert_int_equal(mkfifo(scratch_path(&trial->scratch, "commands"), S_IRWXU), 0);
    session.input = open(scratch_path(&trial->scratch, "commands"), O_RDWR | O_CLOEXEC);
    session.jdb = trial_start(trial, "/bin/sh jdb.sh");
    expect(&session, NULL, "VM Started");
    free(listener);
    free(script);
    free(said);
    return session;
}

/* Leaving lets the program run on. */
static void expect_failure_after_leaving(struct session *session)
{
    close(session->input);
    process_wait(session->replay);
    process_assert_status(session->replay, 1);
    assert_contains(session->replay->err, "reproduced an uncaught exception in thread \"main\"");
    assert_contains(session->replay->err, "the balance is 5");
    process_wait(session->jdb);
}

static int line_marked(const char *mark)
{
    char *source = file_read("tests/java/debug/" PROGRAM ".java", NULL);
    int line = 1;

    assert_contains(source, mark);
    for (const char *letter = strstr(source, mark); letter-- > source;)
        line += *letter == '\n';
    free(source);
    return line;
}

static void stop_at(struct session *session, const char *how, const char *mark)
{
    char *command = memory_format("stop %s at " PROGRAM ":%d", how, line_marked(mark));

    expect(session, command, "breakpoint");
    free(command);
}

static void pausing_evaluating_and_stepping_keep_the_failure(struct trial *trial)
{
    struct process *recorded = trial_record(trial, 1);
    struct session session = attach(trial, "");

    stop_at(&session, "", "// stale");
    stop_at(&session, "thread", "// hashed");
    expect(&session, "cont", "Breakpoint hit: \"thread=late\"");
    clock_sleep(PAUSE_NANOS);

    expect(&session, "print seen", "= 0");
    expect(&session, "print " PROGRAM ".audit()", "= 1007");
    expect(&session, "print " PROGRAM ".LOCK.hashCode()", "hashCode() = ");
    expect(&session, "print " PROGRAM ".DEPOSITS.entrySet()", "= \"[]\"");
    expect(&session, "print java.lang.System.out.println(\"evaluated\")", "void value");
    expect(&session, "print " PROGRAM ".HELD.length()", "IllegalStateException");
    expect(&session, "print " PROGRAM ".LOCK.lock()", "IllegalStateException");
    expect(&session, "where all", PROGRAM ".main");

    expect(&session, "exclude none", "");
    expect(&session, "step", PROGRAM ".deposit()");
    expect(&session, "step", PROGRAM ".audit()");
    expect(&session, "step up", PROGRAM ".deposit()");
    dprintf(session.input, "cont\n");
    free(await_text(session.jdb, session.jdb->out_fd, session.seen, "Breakpoint hit: \"thread=late\"", ""));
    expect_failure_after_leaving(&session);
    assert_contains(session.replay->out, "evaluated\n");
    for (char *rest = recorded->out, *line; (line = strsep(&rest, "\n"));)
        assert_contains(session.replay->out, line);
}

static void break_at_stops_where_show_says(struct trial *trial)
{
    trial_run(trial, 1, "reweave explore --jobs 1 --no-shrink -o " TRIAL_SCHEDULE " -- java[%s]",
              trial->line);
    char *steps = trial_run(trial, 0, "reweave show --events --thread late " TRIAL_SCHEDULE)->out;
    char *place = memory_format(PROGRAM ".java:%d", line_marked("// stale"));

    assert_contains(steps, place);
    *strstr(steps, place) = '\0';
    char *option =
        memory_format("--break-at %lu",
                      strtoul(strrchr(steps, '\n') + strcspn(strrchr(steps, '\n'), "123456789"), NULL, 0));
    struct session session = attach(trial, option);

    expect(&session, "cont", "ReplayBreakpoint");
    expect(&session, "where", place);
    expect(&session, "print amount + " PROGRAM ".audit()", "= 1012");
    expect(&session, "next", PROGRAM ".deposit()");
    expect(&session, "print " PROGRAM ".balance", "= 5");
    expect_failure_after_leaving(&session);
    free(option);
    free(place);

    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    int taken = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    assert_int_equal(bind(taken, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(taken, 1), 0);
    getsockname(taken, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    assert_contains(
        trial_run(trial, 125, "reweave replay " TRIAL_SCHEDULE " --debug=%d", ntohs(address.sin_port))->err,
        "name another with --debug=PORT");
    close(taken);
    assert_contains(trial_run(trial, 125, "reweave replay " TRIAL_SCHEDULE " --debug=65536")->err,
                    "needs a port");
    assert_contains(trial_run(trial, 125, "reweave replay " TRIAL_SCHEDULE " --break-at 9999999")->err,
                    "the number of an event");
}

int main(int count, char **arguments)
{
    TRIALS_ADD_ONCE(pausing_evaluating_and_stepping_keep_the_failure, PROGRAM, NULL);
    TRIALS_ADD_ONCE(break_at_stops_where_show_says, PROGRAM, NULL);
    return trials_run(count > 1 ? arguments[1] : NULL);
}
