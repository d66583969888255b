/* Makes and reads jars. Whatever goes wrong here fails the test. */
#pragma once

#include <stddef.h>
#include <zip.h>

zip_t *jar_create(const char *path);
void jar_finish(zip_t *jar);

/* `method` is ZIP_CM_STORE or ZIP_CM_DEFLATE. The bytes are copied. */
void jar_add(zip_t *jar, const char *name, const void *bytes, size_t size, int method);
void jar_add_text(zip_t *jar, const char *name, const char *text);

/* A whole jar from pairs of a name and a text. */
void jar_write_texts(const char *path, const char *const *names_and_texts);
#define JAR_WRITE(path, ...) jar_write_texts(path, (const char *const[]){__VA_ARGS__, NULL})

/* An entry's bytes and then a zero, for the caller to free, or NULL if there is no such entry. */
void *jar_read(const char *path, const char *name, size_t *size);
