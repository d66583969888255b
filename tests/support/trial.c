#include "tests/support/trial.h"

#include "common/memory.h"

#include <signal.h>
#include <stdio.h>

static struct CMUnitTest *tests;
static size_t test_count;
static size_t test_capacity;
static size_t first_of_line;

static int set_up(void **state)
{
    return scratch_setup(&((struct trial *)*state)->scratch);
}

static void run_check(void **state)
{
    struct trial *trial = *state;

    trial->check(trial);
}

static int tear_down(void **state)
{
    struct trial *trial = *state;

    for (size_t i = 0; i < trial->process_count; i++) {
        struct process *process = &trial->processes[i];

        if (!process->out) {
            kill(process->pid, SIGKILL);
            process_wait(process);
        }
        process_free(process);
    }
    return scratch_teardown(&trial->scratch);
}

static bool line_runs_on(const char *line, const struct jdk *jdk)
{
    while (*line == '-')
        line = strchr(line, ' ') + 1;
    char *program = memory_format("%.*s", (int)strcspn(line, " "), line);
    bool runs = example_runs_on(program, jdk);

    free(program);
    return runs;
}

void trials_add_on(const struct jdk *jdk, const char *name, void (*check)(struct trial *trial),
                   const char *line, const void *row)
{
    struct trial *trial = memory_new(1, sizeof *trial);

    *trial = (struct trial){.jdk = jdk, .line = memory_string(line), .row = row, .check = check};
    tests = memory_grow(tests, &test_capacity, test_count + 1, sizeof *tests);
    tests[test_count++] = (struct CMUnitTest){memory_format("%s: %s, on %d", name, line, jdk->version),
                                              run_check, set_up, tear_down, trial};
}

void trials_add(const char *name, void (*check)(struct trial *trial), const char *line, const void *row)
{
    first_of_line = test_count;
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
        if (line_runs_on(line, jdk))
            trials_add_on(jdk, name, check, line, row);
}

void trials_keep_one(void)
{
    if (test_count > first_of_line)
        test_count = first_of_line + 1;
}

void trials_keep_version(int version)
{
    size_t kept = first_of_line;

    for (size_t i = first_of_line; i < test_count; i++)
        if (((const struct trial *)tests[i].initial_state)->jdk->version == version)
            tests[kept++] = tests[i];
    test_count = kept;
}

int trials_run(const char *pattern)
{
    if (pattern)
        cmocka_set_test_filter(pattern);
    return _cmocka_run_group_tests("trials", tests, test_count, NULL, NULL) != 0;
}

static void add_owned(struct string_list *command, char *word)
{
    assert_non_null(word);
    string_list_add(command, word);
    free(word);
}

/* As strsep() at a space, but for those in the path of the checkout. */
static char *next_word(char **text)
{
    char *checkout = realpath(".", NULL), *word = *text;
    size_t length = strlen(checkout);

    while (*text && **text && **text != ' ')
        *text += strncmp(*text, checkout, length) == 0 ? length : 1;
    strsep(text, " ");
    free(checkout);
    return word;
}

static void add_line(struct string_list *command, const struct jdk *jdk, char *line)
{
    bool has_program = false;

    string_list_add(command, jdk->java);
    for (char *word; (word = next_word(&line));) {
        if (has_program || *word == '-')
            string_list_add(command, word);
        else
            example_add_arguments(command, word);
        has_program |= *word != '-';
    }
}

static struct string_list parse_command(const struct jdk *jdk, char *text)
{
    static const char LINE_START[] = "java[";
    struct string_list command = {0};

    while (text && *text) {
        if (strncmp(text, LINE_START, strlen(LINE_START)) == 0) {
            text += strlen(LINE_START);
            add_line(&command, jdk, strsep(&text, "]"));
            continue;
        }
        char *word = next_word(&text);
        if (strcmp(word, "reweave") == 0)
            add_owned(&command, realpath(TEST_COMMAND, NULL));
        else if ((!command.count && *word != '/') || strcmp(word, "java") == 0)
            add_owned(&command, jdk_tool(jdk, word));
        else if (*word)
            string_list_add(&command, word);
    }
    return command;
}

static struct process *start(struct trial *trial, const char *format, va_list arguments)
{
    char *text;

    assert_true(trial->process_count < TRIAL_PROCESS_LIMIT);
    assert_true(vasprintf(&text, format, arguments) > 0);

    struct process *process = &trial->processes[trial->process_count];
    struct string_list command = parse_command(trial->jdk, text);
    char *state_home = memory_format("XDG_STATE_HOME=%s", scratch_path(&trial->scratch, "state"));
    char *cache_home = memory_format("XDG_CACHE_HOME=%s", scratch_path(&trial->scratch, "cache"));
    struct process_options options = {
        .directory = scratch_path(&trial->scratch, "."),
        .environment = (const char *const[]){state_home, cache_home, NULL},
        .input = trial->input,
    };

    *process = process_start((const char *const *)command.items, &options);
    /* Only now, since tear_down() would take a process id of 0 for the whole process group. */
    trial->process_count++;
    free(cache_home);
    free(state_home);
    string_list_free(&command);
    free(text);
    return process;
}

struct process *trial_start(struct trial *trial, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct process *process = start(trial, format, arguments);
    va_end(arguments);
    return process;
}

struct process *trial_run(struct trial *trial, int status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct process *process = start(trial, format, arguments);
    va_end(arguments);
    process_wait(process);
    process_assert_status(process, status);
    return process;
}

struct process *trial_record(struct trial *trial, int status)
{
    return trial_run(trial, status, "reweave record -o " TRIAL_SCHEDULE " -- java[%s]", trial->line);
}

struct process *trial_replay(struct trial *trial, int status, const struct process *recorded)
{
    struct process *replayed = trial_run(trial, status, "reweave replay " TRIAL_SCHEDULE);

    assert_true(*recorded->out);
    assert_string_equal(replayed->out, recorded->out);
    return replayed;
}
