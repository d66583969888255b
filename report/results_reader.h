/*
 * Reads back the reports that `explore` and `test` write, as JSON or as JUnit XML.
 *
 * Both give the same rows: their texts are never NULL, and are escaped as text_escape_lines() does it.
 * Whatever is missing or does not add up is an error, so that no damaged report can pass.
 */
#pragma once

#include "report/test_result.h"

/* A zero follows the bytes. After a failure, `results` is empty. */
bool results_read(const char *bytes, size_t size, struct test_results *results, struct error *error);

/* The two halves of that. They may leave texts NULL or unescaped, and rows after a failure. */
bool results_read_json(const char *bytes, size_t size, struct test_results *results, struct error *error);
bool results_read_xml(const char *bytes, size_t size, struct test_results *results, struct error *error);
