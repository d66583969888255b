#include "tests/support/browser.h"

#include "common/memory.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <json-c/json.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MODIFIER_CONTROL = 2,
    MODIFIER_SHIFT = 8,
};

struct browser {
    struct process process;
    int socket;
    FILE *replies;
    int last_id;
    /* Once there is one, every call goes to this tab. */
    char *session;
    json_object *reply;
    bool has_loaded;
    int requests;
};

static const char *text_at(json_object *object, const char *pointer)
{
    json_object *found = NULL;

    json_pointer_get(object, pointer, &found);
    return found ? json_object_get_string(found) : "";
}

static void note_event(struct browser *browser, json_object *message)
{
    const char *method = text_at(message, "/method");

    if (strcmp(method, "Runtime.exceptionThrown") == 0)
        fail_msg("the page threw: %s", json_object_get_string(message));
    browser->has_loaded |= strcmp(method, "Page.loadEventFired") == 0;
    browser->requests += strcmp(method, "Network.requestWillBeSent") == 0 &&
                         strcmp(text_at(message, "/params/request/url"), "data:,") != 0;
    browser->requests += strcmp(method, "Log.entryAdded") == 0 &&
                         strstr(text_at(message, "/params/entry/text"), "Content Security Policy");
}

/* Each message ends with a zero byte. */
static void receive(struct browser *browser)
{
    char *text = NULL;
    size_t capacity = 0;

    if (getdelim(&text, &capacity, '\0', browser->replies) < 0) {
        browser->process.seconds = 1;
        process_wait(&browser->process);
        fail_msg("chromium gave no answer: %s", browser->process.err);
    }
    json_object_put(browser->reply);
    browser->reply = json_tokener_parse(text);
    free(text);
    note_event(browser, browser->reply);
}

/* Frees the parameters, which are the members of a JSON object. */
static void call(struct browser *browser, const char *method, char *parameters)
{
    char *session = browser->session ? memory_format(",\"sessionId\":\"%s\"", browser->session) : NULL;
    char *message = memory_format("{\"id\":%d,\"method\":\"%s\",\"params\":{%s}%s}", ++browser->last_id,
                                  method, parameters ? parameters : "", session ? session : "");

    send(browser->socket, message, strlen(message) + 1, MSG_NOSIGNAL);
    do
        receive(browser);
    while (json_object_get_int(json_object_object_get(browser->reply, "id")) != browser->last_id);
    if (*text_at(browser->reply, "/error") || *text_at(browser->reply, "/result/exceptionDetails"))
        fail_msg("%s gave %s", message, json_object_get_string(browser->reply));
    free(message);
    free(session);
    free(parameters);
}

/* Frees the text, and gives a member for call(). */
static char *member(const char *name, char *text, const char *more)
{
    json_object *string = json_object_new_string(text);
    char *made = memory_format("\"%s\":%s%s", name, json_object_to_json_string(string), more);

    json_object_put(string);
    free(text);
    return made;
}

static struct process launch(const char *folder, int socket)
{
    char *script = memory_format("exec \"$@\" 3<&%d 4>&3", socket);
    char *profile = memory_format("--user-data-dir=%s/profile", folder);
    char *config = memory_format("XDG_CONFIG_HOME=%s", folder);
    char *cache = memory_format("XDG_CACHE_HOME=%s", folder);
    struct process process =
        process_start((const char *const[]){"bash", "-c", script, "bash", "chromium", "--headless",
                                            "--disable-gpu", "--disable-quic", "--no-first-run",
                                            "--disable-background-networking", "--disable-component-update",
                                            "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
                                            "--remote-debugging-pipe", profile, "about:blank",
                                            /* It will not start as root without this. */
                                            geteuid() == 0 ? "--no-sandbox" : NULL, NULL},
                      &(struct process_options){.environment = (const char *const[]){config, cache, NULL}});

    free(cache);
    free(config);
    free(profile);
    free(script);
    return process;
}

struct browser *browser_start(const char *folder)
{
    struct browser *browser = memory_new(1, sizeof *browser);
    struct timeval patience = {.tv_sec = PROCESS_DEFAULT_SECONDS};
    int ends[2];

    assert_int_equal(*folder, '/');
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    browser->process = launch(folder, ends[1]);
    close(ends[1]);
    browser->socket = ends[0];
    browser->replies = fdopen(ends[0], "r");

    call(browser, "Target.createTarget", memory_string("\"url\":\"about:blank\""));
    call(browser, "Target.attachToTarget",
         member("targetId", memory_string(text_at(browser->reply, "/result/targetId")), ",\"flatten\":true"));
    browser->session = memory_string(text_at(browser->reply, "/result/sessionId"));
    call(browser, "Emulation.setDeviceMetricsOverride",
         memory_string("\"width\":1280,\"height\":800,\"deviceScaleFactor\":1,\"mobile\":false"));
    call(browser, "Page.enable", NULL);
    call(browser, "Network.enable", NULL);
    call(browser, "Log.enable", NULL);
    call(browser, "Runtime.enable", NULL);
    return browser;
}

void browser_stop(struct browser *browser)
{
    /* It exits when its pipe is closed. */
    fclose(browser->replies);
    process_wait(&browser->process);
    process_free(&browser->process);
    json_object_put(browser->reply);
    free(browser->session);
    free(browser);
}

void browser_open(struct browser *browser, const char *path, bool prefers_dark)
{
    call(browser, "Emulation.setEmulatedMedia",
         memory_format("\"features\":[{\"name\":\"prefers-color-scheme\",\"value\":\"%s\"}]",
                       prefers_dark ? "dark" : "light"));
    browser->has_loaded = false;
    browser->requests = -1;
    call(browser, "Page.navigate", member("url", memory_format("file://%s", path), ""));
    while (!browser->has_loaded)
        receive(browser);
    browser_ask(browser, "0");
}

int browser_requests(struct browser *browser)
{
    browser_ask(browser, "0");
    return browser->requests;
}

double browser_cpu_seconds(struct browser *browser)
{
    json_object *metrics = NULL;

    call(browser, "Performance.enable", NULL);
    call(browser, "Performance.getMetrics", NULL);
    json_pointer_get(browser->reply, "/result/metrics", &metrics);
    for (size_t i = 0; i < json_object_array_length(metrics); i++)
        if (strcmp(text_at(json_object_array_get_idx(metrics, i), "/name"), "ProcessTime") == 0)
            return strtod(text_at(json_object_array_get_idx(metrics, i), "/value"), NULL);
    fail_msg("chromium gives no ProcessTime");
    return 0;
}

const char *browser_ask(struct browser *browser, const char *format, ...)
{
    va_list arguments;
    char *expression;

    va_start(arguments, format);
    assert_true(vasprintf(&expression, format, arguments) >= 0);
    va_end(arguments);
    /* A scroll or a new size is seen in one frame, and painted in the next. */
    call(browser, "Runtime.evaluate",
         member("expression",
                memory_format("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => "
                              "setTimeout(done))))"
                              ".then(() => String(%s))",
                              expression),
                ",\"awaitPromise\":true"));
    free(expression);
    return text_at(browser->reply, "/result/result/value");
}

struct point {
    double x, y;
};

static struct point locate(struct browser *browser, const char *place)
{
    char *rest;
    const char *answer =
        browser_ask(browser,
                    "(place => { place.scrollIntoView?.({block: 'nearest'});"
                    "const box = place.getBoundingClientRect?.() ?? {...place, width: 0, height: 0};"
                    "return `${box.x + box.width / 2} ${box.y + box.height / 2}`; })(%s)",
                    place);
    double x = strtod(answer, &rest);

    return (struct point){x, strtod(rest, NULL)};
}

static void use_button(struct browser *browser, const char *type, struct point at)
{
    call(browser, "Input.dispatchMouseEvent",
         memory_format("\"type\":\"%s\",\"x\":%f,\"y\":%f,\"button\":\"left\",\"clickCount\":1", type, at.x,
                       at.y));
}

void browser_drag(struct browser *browser, const char *place, int pixels_right)
{
    struct point from = locate(browser, place);
    struct point to = {from.x + pixels_right, from.y};

    call(browser, "Input.dispatchMouseEvent",
         memory_format("\"type\":\"mouseMoved\",\"x\":%f,\"y\":%f", from.x, from.y));
    use_button(browser, "mousePressed", from);
    if (pixels_right)
        use_button(browser, "mouseMoved", to);
    use_button(browser, "mouseReleased", to);
}

void browser_click(struct browser *browser, const char *place)
{
    browser_drag(browser, place, 0);
}

void browser_pinch(struct browser *browser, const char *place, int wheel_pixels)
{
    struct point at = locate(browser, place);

    call(
        browser, "Input.dispatchMouseEvent",
        memory_format("\"type\":\"mouseWheel\",\"x\":%f,\"y\":%f,\"deltaX\":0,\"deltaY\":%d,\"modifiers\":%d",
                      at.x, at.y, wheel_pixels, MODIFIER_CONTROL));
}

void browser_press(struct browser *browser, const char *key)
{
    static const char SHIFT[] = "Shift+";
    bool is_shifted = strncmp(key, SHIFT, strlen(SHIFT)) == 0;
    const char *name = is_shifted ? key + strlen(SHIFT) : key;

    call(browser, "Input.dispatchKeyEvent",
         memory_format("\"type\":\"keyDown\",\"key\":\"%s\",\"text\":\"%s\",\"modifiers\":%d", name,
                       strlen(name) == 1 ? name : "", is_shifted ? MODIFIER_SHIFT : 0));
    call(browser, "Input.dispatchKeyEvent", memory_format("\"type\":\"keyUp\",\"key\":\"%s\"", name));
}

void browser_type(struct browser *browser, const char *text)
{
    for (; *text; text++)
        browser_press(browser, (const char[]){*text, '\0'});
}
