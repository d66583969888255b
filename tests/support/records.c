#include "tests/support/records.h"

void records_write(const char *path, const struct manifest *manifest, const struct record *records,
                   size_t count)
{
    struct error error;
    struct schedule_writer *writer = schedule_create(path, &error);

    assert_works(writer);
    for (size_t i = 0; i < count; i++)
        assert_works(schedule_append(writer, &records[i], &error));
    assert_works(schedule_finish(writer, manifest, &error));
}

void records_assert_equal(const struct record *actual, const struct record *expected)
{
    assert_int_equal(actual->type, expected->type);
    assert_int_equal(actual->thread, expected->thread);
    assert_int_equal(actual->events, expected->events);
    assert_int_equal(actual->site, expected->site);
    if (expected->type == RECORD_VALUE) {
        assert_int_equal(actual->value, expected->value);
        assert_int_equal(!actual->bytes, !expected->bytes);
        if (expected->bytes)
            assert_memory_equal(actual->bytes, expected->bytes, expected->value);
        return;
    }
    assert_int_equal(actual->next, expected->next);
    assert_int_equal(actual->has_check, expected->has_check);
    if (expected->has_check)
        assert_int_equal(actual->check, expected->check);
}

void records_assert_refused(const char *path, const char *cause)
{
    struct error error;

    assert_false(schedule_check(path, &error));
    assert_contains(error.message, path);
    assert_contains(error.message, cause);
}
