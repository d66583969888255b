#include "tests/support/fake_java.h"

#include "common/agent_options.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/status.h"
#include "schedules/journal.h"
#include "tests/support/fake_search.h"
#include "tests/support/files.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARKER "--fake-java"
#define RUN_COUNTER "runs"

enum {
    /* The script puts the marker and its own path before its arguments. */
    MARKER_INDEX = 1,
    LAUNCHER_INDEX,
    AGENT_INDEX,
    BROKEN = 99,
    RECORDED_VALUE = 42,
};

struct fake {
    char **argv;
    struct agent_options options;
    struct status_page *page;
    struct journal *journal;
};

void fake_java_install(const char *path)
{
    char *self = realpath("/proc/self/exe", NULL);
    char *script = memory_format("#!/bin/sh\nexec '%s' " MARKER " \"$0\" \"$@\"\n", self);

    file_write_text(path, script);
    assert_int_equal(chmod(path, S_IRWXU), 0);
    free(script);
    free(self);
}

static void require(bool worked, const struct error *error)
{
    if (worked)
        return;
    fprintf(stderr, "fake java: %s\n", error->message);
    _exit(BROKEN);
}

static void load_agent(struct fake *fake)
{
    struct error error = {"the agent's path is wrong"};
    char *library = memory_string(fake->argv[AGENT_INDEX] + strlen("-agentpath:"));
    char *options = strchr(library, '=');

    *options++ = '\0';
    require(access(library, R_OK) == 0 && agent_options_parse(options, &fake->options, &error), &error);
    fake->page = status_map(fake->options.status, &error);
    require(fake->page, &error);
    require(!fake->options.in || access(fake->options.in, R_OK) == 0, &(struct error){"no schedule"});
    fake->page->phase = STATUS_LOADED;
    free(library);
}

/* The main thread reads the clock once. */
static void start_journal(struct fake *fake)
{
    struct manifest start = {.directory = getcwd(NULL, 0),
                             .java_version = "17.0.fake",
                             .processors = FAKE_JAVA_PROCESSORS,
                             .explored = fake->options.mode == AGENT_EXPLORE,
                             .fields = fake->options.fields};
    struct site clock = site_builtin(SITE_NANO_TIME);
    struct error error;

    string_list_add(&start.command, realpath(fake->argv[LAUNCHER_INDEX], NULL));
    for (char **word = fake->argv + AGENT_INDEX + 1; *word; word++)
        string_list_add(&start.command, *word);
    fake->journal = journal_create(fake->options.journal, &start, &error);
    require(fake->journal, &error);

    struct journal_thread *thread = journal_add_thread(fake->journal, THREAD_NONE, "main");
    journal_add_thread(fake->journal, THREAD_NONE, "shutdown");
    journal_turn(thread, 1, 0, SITE_NANO_TIME);
    journal_value(thread, 0, SITE_NANO_TIME, RECORDED_VALUE);
    *(uint64_t *)journal_thread_state(thread) = progress_step(&clock);
}

static _Noreturn void finish(struct fake *fake, int status)
{
    if (fake->journal)
        journal_set_complete(fake->journal);
    if (fake->options.mode == AGENT_EXPLORE)
        fake_search_finish(fake->page, &fake->options);
    if (fake->options.mode != AGENT_RECORD && fake->page->phase == STATUS_RUNNING)
        fake->page->phase = STATUS_FINISHED;
    _exit(status);
}

static void describe(const struct fake *fake)
{
    for (char **word = fake->argv + AGENT_INDEX; *word; word++)
        printf("argument %s\n", *word);
    printf("directory %s\n", getcwd(NULL, 0));
    printf("end_deadlock %d\n", fake->options.end_deadlock);
}

static _Noreturn void await_signals(struct fake *fake, bool beat)
{
    struct timespec tick = clock_span(NANOS_PER_MILLI);
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    printf("pid %d\nready\n", getpid());
    for (;;) {
        int number = sigtimedwait(&all, NULL, &tick);

        fake->page->heartbeat += beat;
        if (number > 0)
            printf("got %d\n", number);
        if (number == SIGTERM)
            finish(fake, FAKE_JAVA_TERMINATED);
    }
}

static long count_run(void)
{
    FILE *counter = fopen(RUN_COUNTER, "a");

    fputc('x', counter);
    long count = ftell(counter);
    fclose(counter);
    return count;
}

static void give_verdict(struct fake *fake, const char *outcome)
{
    outcome_parse(outcome, &fake->page->outcome);
    strcpy(fake->page->message, FAKE_JAVA_MESSAGE);
    fake->page->phase = STATUS_FINISHED;
}

static int number_in(const char *value)
{
    return (int)strtol(value, NULL, 10);
}

static void act_on_journal(struct fake *fake, const char *word)
{
    const char *value;

    if ((value = fake_value_of(word, "thread")))
        journal_add_thread(fake->journal, THREAD_MAIN, value);
    else if ((value = fake_value_of(word, "exception")))
        journal_exception(fake->journal, THREAD_MAIN, value);
    else if ((value = fake_value_of(word, "cut")))
        journal_cut_short(fake->journal, value);
    else if (strcmp(word, "deadlock") == 0)
        journal_set_deadlocked(fake->journal);
    else if (strcmp(word, "spoil") == 0)
        dprintf(open(fake->options.journal, O_WRONLY), "this is no journal");
}

static void act(struct fake *fake, const char *word)
{
    const char *value;

    word = fake_search_select(fake->page, &fake->options, word);
    if (!word || fake_search_act(fake->page, &fake->options, fake->argv + AGENT_INDEX + 1, word))
        return;
    if ((value = fake_value_of(word, "print")))
        puts(value);
    else if ((value = fake_value_of(word, "remark")))
        snprintf(fake->page->remarks, sizeof fake->page->remarks, "%s", value);
    else if ((value = fake_value_of(word, "verdict")))
        give_verdict(fake, value);
    else if ((value = fake_value_of(word, "exit")))
        finish(fake, number_in(value));
    else if ((value = fake_value_of(word, "raise")))
        raise(number_in(value));
    else if ((value = fake_value_of(word, "fail-run")) && count_run() == number_in(value))
        finish(fake, FAKE_JAVA_FAILED_RUN);
    else if (strcmp(word, "describe") == 0)
        describe(fake);
    else if (strcmp(word, "await") == 0 || strcmp(word, "beat") == 0)
        await_signals(fake, strcmp(word, "beat") == 0);
    else if (strcmp(word, "echo") == 0)
        for (int byte; (byte = getchar()) != EOF;)
            putchar(byte);
    else if (fake->options.journal && fake->journal)
        act_on_journal(fake, word);
}

void fake_java_take_over(char **argv)
{
    if (!argv[MARKER_INDEX] || strcmp(argv[MARKER_INDEX], MARKER) != 0)
        return;
    struct fake fake = {.argv = argv};
    char **word = argv + AGENT_INDEX + 1;

    setvbuf(stdout, NULL, _IONBF, 0);
    for (; *word && **word == '-'; word++)
        if (strcmp(*word, "-XX:+UseSerialGC") == 0 && getenv(FAKE_JAVA_COLLECTOR))
            _exit(EXIT_FAILURE);
    if (*word && strcmp(*word, "absent") == 0)
        _exit(EXIT_SUCCESS);
    load_agent(&fake);
    if (!*word || strcmp(*word, "loaded") != 0) {
        if (fake.options.journal)
            start_journal(&fake);
        fake.page->phase = STATUS_RUNNING;
    }
    for (; *word; word++)
        act(&fake, *word);
    finish(&fake, EXIT_SUCCESS);
}
