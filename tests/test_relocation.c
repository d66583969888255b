/* Stored commands from a machine where the checkout was /ci/work/app, and the home folder /ci. */
#include "tests/support/test.h"

#include "cli/named_paths.h"
#include "cli/relocation.h"
#include "common/memory.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"

#include <sys/stat.h>
#include <unistd.h>

/* No machine has such a JDK, so only those that a test makes can suit. */
#define VERSION "907.0.9+9-LTS"

static void make_files(void **state, const char *names)
{
    struct string_list list = {0};

    string_list_add_words(&list, names);
    for (size_t i = 0; i < list.count; i++)
        file_write_text(scratch_path(state, "%s", list.items[i]), "");
    string_list_free(&list);
}

static void make_jdk(void **state, const char *home, const char *version)
{
    char *release = memory_format("IMPLEMENTOR=\"x\"\nJAVA_VERSION=\"%s\"\n", version);

    file_write_text(scratch_path(state, "%s/release", home), release);
    file_write_text(scratch_path(state, "%s/bin/java", home), "");
    assert_int_equal(chmod(scratch_path(state, "%s/bin/java", home), S_IRWXU), 0);
    free(release);
}

static void move_in(void **state, const char *directory)
{
    make_jdk(state, "jdk", "907.0.1");
    assert_int_equal(setenv("JAVA_HOME", scratch_path(state, "jdk"), true), 0);
    assert_int_equal(setenv("HOME", scratch_path(state, "home"), true), 0);
    assert_int_equal(chdir(scratch_path(state, "%s", directory)), 0);
}

/* The scratch folder is "~" in what the tests give and expect. */
static char *replace(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);

    if (!at)
        return memory_string(text);
    char *rest = replace(at + strlen(old), old, new);
    char *whole = memory_format("%.*s%s%s", (int)(at - text), text, new, rest);

    free(rest);
    return whole;
}

/* Both are "DIRECTORY LAUNCHER ARGUMENTS". What is expected may be an error, and has the remarks after it. */
static void assert_becomes(void **state, const char *stored, const char *expected)
{
    char *scratch = realpath(scratch_path(state, "."), NULL);
    char *line = replace(stored, "~", scratch);
    struct manifest manifest = {.directory = strsep(&line, " "), .java_version = memory_string(VERSION)};
    struct relocation relocation;
    struct error error;

    string_list_add_words(&manifest.command, line);
    manifest_add_class(&manifest, "acme.Bank", 0, "");
    bool works = relocation_find(&relocation, &manifest, scratch_path(state, "downloads/a.rws"), &error);
    char *command = string_list_join(&relocation.command, " ");
    char *remarks = string_list_join(&relocation.remarks, "\n");
    char *whole = works ? memory_format("%s %s\n%s\n", relocation.directory, command, remarks)
                        : memory_format("%s\n%s\n", error.message, remarks);
    char *shown = replace(whole, scratch, "~");

    if (strncmp(shown, expected, strlen(expected)) != 0)
        fail_msg("expected: %s\nbut got: %s", expected, shown);
    free(shown);
    free(whole);
    free(remarks);
    free(command);
    relocation_free(&relocation);
    manifest_free(&manifest);
    free(scratch);
}

static void every_kind_of_path_moves(void **state)
{
    make_files(state,
               "src/.git src/out/acme/Bank.class src/lib/a.jar src/args src/Bank.java jdk/lib/fs.jar "
               "home/.m2/repository/g/1/g.jar home/.m2/repository/h/2/h.jar home/.gradle/caches/j.jar");
    move_in(state, "src");
    assert_becomes(
        state,
        "/ci/work/app /ci/jdk/bin/java -cp /ci/work/app/out:/ci/.m2/repository/g/1/g.jar:"
        "/ci/.m2/repository/h/2/h.jar:/ci/work/app/lib/*:/ci/work/app/never acme.Bank",
        "~/src ~/jdk/bin/java -cp ~/src/out:~/home/.m2/repository/g/1/g.jar:"
        "~/home/.m2/repository/h/2/h.jar:~/src/lib/*:~/src/never acme.Bank\n"
        "using ~/jdk/bin/java for /ci/jdk/bin/java\n/ci/work/app is ~/src here\n/ci is ~/home here\n"
        "cannot find ~/src/never\n");
    assert_becomes(
        state,
        "/ci/work/app /ci/jdk/bin/java --module-path=/cache/repo/g/1/g.jar:/ci/jdk/lib/fs.jar "
        "--patch-module m=/ci/work/app/out -javaagent:/cache/caches/j.jar=to=/ci/work/app/new,a=b "
        "@/ci/work/app/args -Da=/ci/work/app:/ci/work/apple -Durl=/lib/a.jar -m m/B /ci/work/app/in",
        "~/src ~/jdk/bin/java --module-path=~/home/.m2/repository/g/1/g.jar:~/jdk/lib/fs.jar "
        "--patch-module m=~/src/out -javaagent:~/home/.gradle/caches/j.jar=to=~/src/new,a=b "
        "@~/src/args -Da=~/src:/ci/work/apple -Durl=/lib/a.jar -m m/B ~/src/in\n");
    assert_becomes(state, "/ci/work/app ~/jdk/bin/java -jar /ci/a/lib/a.jar -p 80",
                   "~/src ~/jdk/bin/java -jar ~/src/lib/a.jar -p 80\n");
    assert_becomes(state, "/ci/work/app ~/jdk/bin/java -cp out:../../.gradle/caches/j.jar Bank.java",
                   "~/src ~/jdk/bin/java -cp out:~/home/.gradle/caches/j.jar Bank.java\n");
}

static void the_right_module_is_found_from_anywhere(void **state)
{
    static const char *const places[] = {"src", "src/core", "src/web", "src/web/classes"};

    make_files(state, "src/.git src/classes/A.class src/core/classes/acme/Bank.class src/web/classes/B.class "
                      "src/util/classes/C.class app/core/classes/acme/Bank.class");
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        move_in(state, places[i]);
        assert_becomes(
            state,
            "/ci/work/app/core ~/jdk/bin/java -cp classes:/ci/work/app/util/classes:"
            "/ci/work/app/unbuilt/classes acme.Bank",
            "~/src/core ~/jdk/bin/java -cp classes:~/src/util/classes:~/src/unbuilt/classes acme.Bank\n");
    }
}

static void the_schedules_folder_is_searched(void **state)
{
    make_files(state, "elsewhere/.git downloads/.git downloads/acme/Bank.class");
    move_in(state, "elsewhere");
    assert_becomes(state, "/ci/work/app ~/jdk/bin/java acme.Bank", "~/downloads ~/jdk/bin/java acme.Bank\n");
}

static void a_command_from_this_machine_stays_as_it_is(void **state)
{
    make_files(state, "src/.git src/out/acme/Bank.class src/resources/test/a src/report.txt");
    move_in(state, "src");
    assert_becomes(state, "~/src ~/jdk/bin/java -cp out:~/b/out:~/b/resources/test::* -Do=/gone/report.txt B",
                   "~/src ~/jdk/bin/java -cp out:~/b/out:~/b/resources/test::* -Do=/gone/report.txt B\n"
                   "cannot find ~/b/out\ncannot find ~/b/resources/test\n");
    assert_becomes(state, "/ ~/jdk/bin/java -cp /ci/work/app/out B", "/ ~/jdk/bin/java -cp ~/src/out B\n");
}

static void the_nearest_jdk_is_chosen(void **state)
{
    move_in(state, ".");
    make_jdk(state, "other", "90.0.9");
    make_jdk(state, "home/.jdks/a", "907.0.91");
    assert_becomes(state, "~ ~/other/bin/java B", "~ ~/jdk/bin/java B\n");
    make_jdk(state, "home/.jdks/b", "907.0.9");
    assert_becomes(state, "~ /ci/jdk/bin/java B", "~ ~/home/.jdks/b/bin/java B\n");
    assert_becomes(state, "~ ~/jdk/bin/java B", "~ ~/jdk/bin/java B\n");
}

static void what_cannot_work_is_named(void **state)
{
    move_in(state, ".");
    assert_becomes(state, "/ci/work/app ~/jdk/bin/java -cp unbuilt B", "none of its classes are here");
    make_jdk(state, "jdk", "9070");
    assert_becomes(state, "~ /ci/jdk/bin/java B", "it needs JDK 907;");
}

static void any_command_is_rebuilt_as_it_was(void **state)
{
    static const char *const pieces[] = {
        "-cp", "--patch-module", "-javaagent:", "-jar", "-D", "@", "/", "/*", "=", ":", ",", "a"};
    struct dice dice = {.seed = 1};

    (void)state;
    for (int round = 0; round < 5000; round++) {
        struct string_list command = {0}, rebuilt = {0};

        for (uint32_t words = 1 + dice_below(&dice, 6); words > 0; words--) {
            struct string_list parts = {0};

            for (uint32_t i = dice_below(&dice, 5); i > 0; i--)
                string_list_add(&parts, pieces[dice_below(&dice, COUNT_OF(pieces))]);
            string_list_take(&command, string_list_join(&parts, ""));
            string_list_free(&parts);
        }
        struct named_paths paths = named_paths_find(&command);

        named_paths_rebuild(&paths, &command, &rebuilt);
        assert_int_equal(rebuilt.count, command.count - 1);
        for (size_t i = 0; i < rebuilt.count; i++)
            assert_string_equal(rebuilt.items[i], command.items[i + 1]);
        named_paths_free(&paths);
        string_list_free(&rebuilt);
        string_list_free(&command);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test_inside(every_kind_of_path_moves),
        scratch_test_inside(the_right_module_is_found_from_anywhere),
        scratch_test_inside(the_schedules_folder_is_searched),
        scratch_test_inside(a_command_from_this_machine_stays_as_it_is),
        scratch_test_inside(the_nearest_jdk_is_chosen),
        scratch_test_inside(what_cannot_work_is_named),
        cmocka_unit_test(any_command_is_rebuilt_as_it_was),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
