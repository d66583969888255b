/* Which files may give source lines to a page. */
#include "page/sources.h"
#include "tests/support/files.h"
#include "tests/support/test.h"

#include <sys/stat.h>
#include <unistd.h>

#define TILL "package shop;\nclass Till {}\n"

/* Looks in the folder "work" for line 2 of the class's file, and returns its text or "". */
static const char *line_of(const char *class_name, const char *source_file)
{
    static char line[100];
    const struct timeline_place place = {0, class_name, "run", source_file, 2, CODE_USER};
    struct sources sources = {0};

    sources_want(&sources, &place);
    sources_find(&sources, &(struct string_list){(char *[]){"work", NULL}, 1});
    const struct source *source = sources_get(&sources, &place);

    snprintf(line, sizeof line, "%s", source ? source->lines.items[1] : "");
    sources_free(&sources);
    return line;
}

static void a_file_is_known_by_its_name_and_package(void **state)
{
    (void)state;
    file_write_text("work/a/src/main/java/shop/Till.java", TILL);
    file_write_text("work/bank/Till.java", "/* (c) */ package bank ; // the other one\nthe bank's\n");
    file_write_text("work/Till.java", "// no package shop;\nthe plain one\n");
    file_write_text("work/Till.kt", "package shop\nin Kotlin\n");

    assert_string_equal(line_of("shop.Till$1", "Till.java"), "class Till {}");
    assert_string_equal(line_of("bank.Till", "Till.java"), "the bank's");
    assert_string_equal(line_of("Till", "Till.java"), "the plain one");
    assert_string_equal(line_of("shop.TillKt", "Till.kt"), "in Kotlin");
    assert_string_equal(line_of("shop.front.Till", "Till.java"), "");
}

static void files_work_as_editors_save_them(void **state)
{
    static const char *const texts[] = {"\xef\xbb\xbfpackage shop;\r\nsecond\r\n",
                                        "package shop;\rsecond\rthird", "\nsecond\n\n\tpackage shop;"};

    (void)state;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        file_write_text("work/Till.java", texts[i]);
        assert_string_equal(line_of("shop.Till", "Till.java"), "second");
    }
    file_write_text("work/Till.java", "package shop;\n");
    assert_string_equal(line_of("shop.Till", "Till.java"), "");
}

static void copies_count_as_one_and_rivals_as_none(void **state)
{
    (void)state;
    file_write_text("work/src/Till.java", TILL);
    file_write_text("work/target/Till.java", TILL);
    assert_string_equal(line_of("shop.Till", "Till.java"), "class Till {}");
    file_write_text("work/old/Till.java", "package shop;\nclass Till { int cash; }\n");
    assert_string_equal(line_of("shop.Till", "Till.java"), "");
}

static void a_timeline_cannot_name_other_files(void **state)
{
    static const char *const names[] = {
        "passwords.txt",    "Makefile",  "../Outside.java", "Outside.java",    "Link.java", "Hidden.java",
        ".git/Hidden.java", "Pipe.java", "Folder.java",     "sub/Inside.java", ""};
    static const char secret[] = "first\nsecret\n";

    file_write_text("work/passwords.txt", secret);
    file_write_text("work/Makefile", secret);
    file_write_text("Outside.java", secret);
    file_write_text("work/.git/Hidden.java", secret);
    file_write_text("work/Folder.java/file", secret);
    file_write_text("work/sub/Inside.java", secret);
    assert_int_equal(symlink("passwords.txt", "work/Link.java") | symlink("..", "work/up") |
                         mkfifo("work/Pipe.java", 0600),
                     0);

    assert_string_equal(line_of("Any", "Inside.java"), "secret");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_string_equal(line_of("Any", names[i]), "");
    assert_string_equal(line_of("Any", scratch_path(state, "Outside.java")), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test_inside(a_file_is_known_by_its_name_and_package),
        scratch_test_inside(files_work_as_editors_save_them),
        scratch_test_inside(copies_count_as_one_and_rivals_as_none),
        scratch_test_inside(a_timeline_cannot_name_other_files),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
