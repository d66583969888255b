/* What a new schedule is called. Each test runs in a scratch folder. */
#include "tests/support/test.h"

#include "common/schedule_name.h"
#include "tests/support/files.h"
#include "tests/support/jar.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static int enter_scratch(void **state)
{
    return scratch_setup(state) || chdir(scratch_path(state, "."));
}

#define name_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, scratch_teardown)

static char *claim(const char *const *words, struct error *error)
{
    struct string_list command = {0};

    string_list_add(&command, "/usr/bin/java");
    for (; *words; words++)
        string_list_add(&command, *words);
    char *name = schedule_name_claim(&command, error);
    string_list_free(&command);
    return name;
}
#define CLAIM(error, ...) claim((const char *const[]){__VA_ARGS__, NULL}, error)

static void assert_named(char *name, const char *expected)
{
    assert_non_null(name);
    assert_string_equal(name, expected);
    assert_true(file_exists(name));
    schedule_name_release(name);
    assert_false(file_exists(name));
    free(name);
}
#define ASSERT_NAMED(expected, ...) assert_named(CLAIM(&(struct error){0}, __VA_ARGS__), expected)

static void the_name_is_the_main_class(void **state)
{
    (void)state;
    ASSERT_NAMED("Bank.rws", "-Xmx1g", "-cp", "lib/Other.jar", "com.acme.Bank", "Argument", "-jar", "x.jar");
    ASSERT_NAMED("Bank.rws", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "--class-path=.", "acme/Bank");
    ASSERT_NAMED("Bank.rws", "-p", "mods", "-m", "acme.app/com.acme.Bank");
    ASSERT_NAMED("Bank.rws", "--module=acme.app/com.acme.Bank");
    ASSERT_NAMED("app.rws", "--module", "acme.app");
    ASSERT_NAMED("Bank.rws", "src/Bank.java", "argument");
    ASSERT_NAMED("tool.rws", "--source", "17", "bin/tool.sh");
    ASSERT_NAMED("schedule.rws", "-version");
    ASSERT_NAMED("schedule.rws", "-cp");
}

static void a_jar_names_its_main_class(void **state)
{
    JAR_WRITE(scratch_path(state, "app.jar"), "META-INF/MANIFEST.MF",
              "Manifest-Version: 1.0\r\nMain-Class: com.acme.Ba\r\n nk\r\n\r\n");
    ASSERT_NAMED("Bank.rws", "-jar", "app.jar", "Argument");
    ASSERT_NAMED("Bank.rws", "-jar", "-Xmx1g", "app.jar");
    ASSERT_NAMED("missing-1.2.rws", "-jar", "lib/missing-1.2.jar");
}

static void argument_files_are_read(void **state)
{
    file_write_text(scratch_path(state, "all"),
                    "# Not.This\n-cp \"my lib/a.jar:\\\n   b.jar\" -Dx='a b'\ncom.acme.Bank\n");
    file_write_text(scratch_path(state, "options"), "-cp\n");
    ASSERT_NAMED("Bank.rws", "@all", "Argument");
    ASSERT_NAMED("Bank.rws", "@options", "lib", "Bank", "@all");
}

static void a_name_is_safe_to_paste(void **state)
{
    char endless[1000] = "";

    (void)state;
    ASSERT_NAMED("Outer_Inner.rws", "p.Outer$Inner");
    ASSERT_NAMED("Caf\u00e9___.rws", "Caf\u00e9 \033\xff");
    ASSERT_NAMED("_rf.rws", "./-rf.java");

    char *name = CLAIM(&(struct error){0}, memset(endless, 'a', sizeof endless - 1));
    assert_non_null(name);
    free(name);
}

static void no_file_is_replaced(void **state)
{
    file_write_text(scratch_path(state, "Bank.rws"), "old");
    file_write_text(scratch_path(state, "Bank-2.rws.journal"), "to be recovered");
    assert_int_equal(symlink("nowhere", "Bank-3.rws"), 0);
    ASSERT_NAMED("Bank-4.rws", "Bank");

    schedule_name_release("Bank.rws");
    assert_true(file_exists("Bank.rws"));
}

static void concurrent_runs_get_different_names(void **state)
{
    enum {
        RUNS = 4,
        CLAIMS = 25
    };

    for (int run = 0; run < RUNS; run++) {
        if (fork() != 0)
            continue;
        for (int i = 0; i < CLAIMS; i++)
            free(CLAIM(&(struct error){0}, "Bank"));
        _exit(0);
    }
    while (wait(NULL) > 0)
        ;
    assert_true(file_exists(scratch_path(state, "Bank-%d.rws", RUNS * CLAIMS)));
}

static void a_folder_that_takes_no_file_is_an_error(void **state)
{
    struct error error;

    (void)state;
    assert_int_equal(chdir("/proc"), 0);
    assert_null(CLAIM(&error, "Bank"));
    assert_contains(error.message, "cannot create Bank.rws");
}

static void the_process_id_is_filled_in(void **state)
{
    char *name = schedule_name_expand("%p/a-%p-%%p-%x-%", 4194304);

    (void)state;
    assert_string_equal(name, "4194304/a-4194304-%p-%x-%");
    free(name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        name_test(the_name_is_the_main_class),
        name_test(a_jar_names_its_main_class),
        name_test(argument_files_are_read),
        name_test(a_name_is_safe_to_paste),
        name_test(no_file_is_replaced),
        name_test(concurrent_runs_get_different_names),
        name_test(a_folder_that_takes_no_file_is_an_error),
        name_test(the_process_id_is_filled_in),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
