/*
 * Headless Chromium from the PATH, driven through its DevTools protocol over a pipe. Clicks and keys are
 * the browser's own input events. Whatever goes wrong, an exception in the page included, fails the test.
 */
#pragma once

#include <stdbool.h>

struct browser;

/* Its profile goes in `folder`, which is absolute. */
struct browser *browser_start(const char *folder);
void browser_stop(struct browser *browser);

/* `path` is absolute. Returns once the page has been painted. */
void browser_open(struct browser *browser, const char *path, bool prefers_dark);

/* How many addresses the page has asked for, other than its own, even if its policy refused them. */
int browser_requests(struct browser *browser);

/* The processor time that the page's process has used so far. */
double browser_cpu_seconds(struct browser *browser);

/* The value of a JavaScript expression, after the next paint, as text. It lasts until the next call. */
const char *browser_ask(struct browser *browser, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A place is an expression that gives an element, or {x, y} in the window. */
void browser_click(struct browser *browser, const char *place);
void browser_drag(struct browser *browser, const char *place, int pixels_right);
void browser_pinch(struct browser *browser, const char *place, int wheel_pixels);

/* A character, or a name such as "ArrowLeft" or "Enter", perhaps after "Shift+". */
void browser_press(struct browser *browser, const char *key);
void browser_type(struct browser *browser, const char *text);
