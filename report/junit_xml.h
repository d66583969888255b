/*
 * Test results as JUnit XML: one <testsuite> that fits the schema of Maven Surefire's reports.
 *
 * That schema lets a test case have no attributes or properties of our own. So the `type` of a <failure>
 * or an <error> is the outcome, and whatever else `reweave merge` needs is a property of the suite.
 * What a terminal would show as an escape, such as \x1b, is that same text here.
 */
#pragma once

#include "report/test_result.h"

#define JUNIT_XML_PROPERTY_PREFIX "reweave."

bool junit_xml_write(const char *path, const struct test_results *results, struct error *error);
