#include "tests/support/jar.h"

#include "common/memory.h"
#include "tests/support/test.h"

zip_t *jar_create(const char *path)
{
    zip_t *jar = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);

    assert_non_null(jar);
    return jar;
}

void jar_finish(zip_t *jar)
{
    assert_int_equal(zip_close(jar), 0);
}

void jar_add(zip_t *jar, const char *name, const void *bytes, size_t size, int method)
{
    /* libzip does not free an empty buffer. */
    void *copy = size ? memcpy(memory_new(size, 1), bytes, size) : NULL;
    zip_int64_t index = zip_file_add(jar, name, zip_source_buffer(jar, copy, size, 1), 0);

    assert_true(index >= 0);
    assert_int_equal(zip_set_file_compression(jar, index, method, 0), 0);
}

void jar_add_text(zip_t *jar, const char *name, const char *text)
{
    jar_add(jar, name, text, strlen(text), ZIP_CM_DEFLATE);
}

void jar_write_texts(const char *path, const char *const *names_and_texts)
{
    zip_t *jar = jar_create(path);

    for (; *names_and_texts; names_and_texts += 2)
        jar_add_text(jar, names_and_texts[0], names_and_texts[1]);
    jar_finish(jar);
}

void *jar_read(const char *path, const char *name, size_t *size)
{
    zip_t *jar = zip_open(path, ZIP_RDONLY | ZIP_CHECKCONS, NULL);
    zip_stat_t status;
    void *bytes = NULL;

    assert_non_null(jar);
    if (zip_stat(jar, name, 0, &status) == 0) {
        zip_file_t *file = zip_fopen(jar, name, 0);

        assert_non_null(file);
        bytes = memory_new(status.size + 1, 1);
        assert_int_equal(zip_fread(file, bytes, status.size), status.size);
        zip_fclose(file);
        if (size)
            *size = status.size;
    }
    zip_discard(jar);
    return bytes;
}
