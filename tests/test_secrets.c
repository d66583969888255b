/* Which -D options lose their values when a command is stored. */
#include "common/secrets.h"

#include "common/memory.h"
#include "tests/support/test.h"

static void assert_stored_as(const char *word, const char *expected)
{
    struct string_list command = {0};

    string_list_add(&command, word);
    struct string_list stored = secrets_leave_out(&command);
    assert_string_equal(stored.items[0], expected);
    string_list_free(&stored);
    string_list_free(&command);
}

static void passwords_are_left_out(void **state)
{
    static const char *const WORDS[] = {
        "-Djavax.net.ssl.keyStorePassword=a=b",
        "-DDB_PASS=x",
        "-Denv.GITHUB_TOKEN_2=x",
        "-Daws.secretAccessKey=x",
        "-Dservice.api-key.prod=x",
        "-Durl=postgres://scott:tiger@db/orders",
        "-Durl=jdbc:h2:mem:a;USER=sa;PWD=x",
        "-Durl=https://host/?access_token=x&page=2",
        "-Durl=jdbc:oracle:thin:scott/tiger@db",
        "-DargLine=-Xmx1g -Ddb.password=x",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        char *expected = memory_format("%.*s=" SECRET_PLACEHOLDER, (int)strcspn(WORDS[i], "="), WORDS[i]);
        char *name = secrets_lacking_name(expected);

        assert_stored_as(WORDS[i], expected);
        assert_stored_as(expected, expected);
        assert_int_equal(strlen(name), strcspn(WORDS[i] + 2, "="));
        assert_memory_equal(name, WORDS[i] + 2, strlen(name));
        free(name);
        free(expected);
    }
}

static void other_options_stay(void **state)
{
    static const char *const WORDS[] = {
        "-Dpassword",
        "-Dpassword=",
        "-Dmail.smtp.auth=true",
        "-Djmxremote.password.file=/etc/jmx",
        "-Dtokenizer=standard",
        "-Dkeyboard=us",
        "-Durl=http://host:8080/a?b=c",
        "Main",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        assert_stored_as(WORDS[i], WORDS[i]);
        assert_null(secrets_lacking_name(WORDS[i]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passwords_are_left_out),
        cmocka_unit_test(other_options_stay),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
