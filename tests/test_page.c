/* show --html, in a real browser. The expressions name the viewer's own globals only to find things on its
 * canvas. */
#include "common/memory.h"
#include "page/page.h"
#include "tests/support/browser.h"
#include "tests/support/example.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/sample_run.h"
#include "tests/support/test.h"

#define MARKUP "</script><!--<img src=x onerror=\"window.ran=1\"><script>window.ran=1</script>&amp;"
#define ESCAPES "\033]0;title\007\xff"
#define SHOWN_ESCAPES "\\x1b]0;title\\x07\\xff"

/* Where a step is in the window. */
#define POINT_OF(step)                                                                                       \
    "(({x, y}) => ({x, y: y + chart.canvas.getBoundingClientRect().y}))(chart.pointOf(" step "))"

static void *scratch;
static struct browser *browser;

#define ASK(...) browser_ask(browser, __VA_ARGS__)
#define ASK_NUMBER(...) strtod(ASK(__VA_ARGS__), NULL)
#define assert_holds(expression) assert_string_equal(ASK("%s", expression), "true")

static const char *text_of(const char *selector)
{
    return ASK("document.querySelector('%s').innerText", selector);
}

static void assert_shows(const char *selector, const char *part)
{
    const char *text = text_of(selector);

    assert_contains(text, part);
}

static int shown_event(void)
{
    return (int)ASK_NUMBER("byId('details').innerText.match(/Event (\\d+)/)[1]");
}

/* Some pixel within one of the place has the colour, since a thin line may blur over two. */
static void assert_painted(const char *place, const char *colour)
{
    assert_string_equal(
        ASK("(({x, y}, wanted) => chart.canvas.getContext('2d').getImageData(x - 1, y, 3, 1).data"
            ".some((_, at, bytes) => at %% 4 === 0 && [0, 1, 2].every(i => Math.abs(bytes[at + i] - "
            "wanted[i]) < 40)))"
            "(%s, getComputedStyle(document.body).getPropertyValue('--%s').match(/\\w\\w/g).map(hex => "
            "parseInt(hex, 16)))",
            place, colour),
        "true");
}

static void click_step(const char *step)
{
    char *place = memory_format(POINT_OF("%s"), step);

    ASK("(step => chart.reveal(step.thread, chart.scene.position(step)))(%s)", step);
    browser_click(browser, place);
    free(place);
}

static void open_schedule(const char *sources, bool prefers_dark)
{
    const char *page = scratch_path(&scratch, "run.html");
    struct process process = PROCESS_RUN(TEST_COMMAND, "show", scratch_path(&scratch, "run.rws"), "--html",
                                         page, "--sources", sources);

    process_assert_status(&process, 0);
    process_free(&process);
    browser_open(browser, page, prefers_dark);
}

/* Line N of the source is "line N" and then the run's text. */
static void open_sample(struct sample_run run, bool prefers_dark)
{
    struct memory_text source;

    fputs("package shop;\n", memory_text_open(&source));
    for (int line = 2; line <= SAMPLE_LINES + 10; line++)
        fprintf(source.out, "line %d%s\n", line, run.text ? run.text : "");
    file_write_text(scratch_path(&scratch, "src/Till.java"), memory_text_close(&source));
    free(source.text);
    sample_run_write(scratch_path(&scratch, "run.rws"), &run);
    open_schedule(scratch_path(&scratch, "src"), prefers_dark);
}

static void the_programs_text_stays_text_and_nothing_is_requested(void **state)
{
    (void)state;
    open_sample((struct sample_run){.workers = 2, .steps = 30, .text = MARKUP ESCAPES}, false);
    assert_shows("#headline", "the till is short" MARKUP SHOWN_ESCAPES);
    assert_shows("#details h2", "worker-1" MARKUP SHOWN_ESCAPES);
    assert_shows("#stack", "cash" MARKUP SHOWN_ESCAPES);
    assert_shows(".here", "line 31" MARKUP SHOWN_ESCAPES);
    assert_shows("#story", "worker-1" MARKUP SHOWN_ESCAPES);
    browser_click(browser, "byId('steps-tab')");
    assert_shows("#steps", "worker-1" MARKUP SHOWN_ESCAPES);
    click_step("failure");
    assert_shows("#tip", "the till is short" MARKUP SHOWN_ESCAPES);
    assert_holds("!window.ran && !document.images.length && document.scripts.length === 2");
    assert_int_equal(browser_requests(browser), 0);

    /* The count would show a request, and the policy stops it. */
    assert_holds("(document.body.appendChild(new Image()).src = 'none.png') !== ''");
    assert_true(browser_requests(browser) > 0);

    char *page = file_read(scratch_path(&scratch, "run.html"), NULL);

    assert_null(strchr(page, '\033'));
    assert_null(strstr(page, scratch_path(&scratch, "src")));
    assert_null(strstr(page, "line 50"));
    free(page);
}

static void clicks_and_keys_move_the_selection(void **state)
{
    (void)state;
    open_sample((struct sample_run){.workers = 3, .steps = 500, .later_steps = 200}, false);
    assert_int_equal(shown_event(), 501);
    assert_painted("(({x, y}) => ({x: x - 7, y}))(chart.pointOf(failure))", "failure");

    int event = (int)ASK_NUMBER("story[0].step.event");

    click_step("story[0].step");
    assert_in_range(event, 2, 500);
    assert_int_equal(shown_event(), event);
    assert_int_equal(atoi(text_of(".here span")), (event - 1) % SAMPLE_LINES + 1);
    browser_click(browser, "document.querySelector('#stack li:last-child button')");
    assert_string_equal(text_of("#source"), "");

    browser_press(browser, "ArrowLeft");
    assert_int_equal(shown_event(), event - 1);
    browser_press(browser, "Home");
    browser_press(browser, "Shift+ArrowRight");
    assert_shows("#details h2", "main starts \"worker-2\"");
    browser_press(browser, "ArrowRight");
    assert_shows("#details h2", "worker-2 begins");
    browser_press(browser, "b");
    assert_int_equal(shown_event(), 3);
    browser_press(browser, "ArrowDown");
    assert_shows("#details h2", "worker-1 begins");
    while (ASK_NUMBER("chart.scale") < 4)
        browser_press(browser, "+");
    click_step("steps[3]");
    assert_shows("#details h2", "worker-2 begins");
    browser_click(browser, "byId('home')");
    assert_int_equal(shown_event(), 501);
}

static void the_view_zooms_and_moves(void **state)
{
    static const char in_sight[] = "chart.positionAt(chart.width) - chart.positionAt(chart.gutter)";

    (void)state;
    open_sample((struct sample_run){.workers = 50, .steps = 5000}, true);
    assert_holds("getComputedStyle(document.body).colorScheme === 'dark'");
    browser_press(browser, "d");
    assert_painted("{x: 1, y: 1}", "panel");
    assert_holds("getComputedStyle(document.body).colorScheme === 'light'");

    browser_press(browser, "0");
    double whole = ASK_NUMBER(in_sight);

    assert_true(whole > 5000);
    browser_click(browser, "byId('zoom-in')");
    assert_float_equal(ASK_NUMBER(in_sight), whole / 2, 1);
    browser_pinch(browser, "chart.canvas", -100);
    assert_true(ASK_NUMBER(in_sight) < whole / 2.5);
    double x = ASK_NUMBER("chart.xOf(0)");

    browser_drag(browser, "chart.canvas", 100);
    assert_float_equal(ASK_NUMBER("chart.xOf(0)"), x + 100, 1);
    assert_int_equal(shown_event(), 5001);

    double height = ASK_NUMBER("byId('chart').scrollHeight");

    browser_press(browser, "f");
    browser_click(browser, "({..." POINT_OF("failure") ", x: 30})");
    assert_true(ASK_NUMBER("byId('chart').scrollHeight") < height);
}

static void search_lists_the_matches_and_goes_through_them(void **state)
{
    (void)state;
    open_sample((struct sample_run){.workers = 3, .steps = 200}, false);
    browser_press(browser, "/");
    browser_type(browser, "till.java:17");
    assert_string_equal(text_of("#found"), "4 matches");
    browser_press(browser, "Enter");
    browser_press(browser, "Enter");
    assert_int_equal(shown_event(), 17 + SAMPLE_LINES);
    browser_click(browser, "document.querySelector('#steps .row:last-child')");
    assert_int_equal(shown_event(), 17 + 3 * SAMPLE_LINES);

    browser_press(browser, "/");
    browser_type(browser, "MAIN worker-3");
    assert_string_equal(text_of("#found"), "1 match");
    browser_press(browser, "Escape");
    assert_string_equal(text_of("#found"), "");
}

static void a_long_run_keeps_the_steps_before_its_failure(void **state)
{
    (void)state;
    open_sample(
        (struct sample_run){.workers = 3, .steps = PAGE_STEP_LIMIT, .later_steps = PAGE_STEP_LIMIT / 5},
        false);
    assert_int_equal(shown_event(), PAGE_STEP_LIMIT + 1);
    assert_shows("#facts", "300,001 steps · this page has 250,000");
    browser_press(browser, "Home");
    assert_int_equal(shown_event(), PAGE_STEP_LIMIT / 10 + 2);
    assert_holds(
        "data.held.length > 0 && threads.every(({spans}) => spans.every(span => span.begin || span.end))");
}

static void the_kernel_has_its_own_chart_which_leads_to_the_steps(void **state)
{
    struct sample_run run = {.workers = 3, .steps = 500};

    (void)state;
    open_sample(run, false);
    assert_holds("byId('kernel').hidden");
    ASK("window.wait = threads[2].steps.filter(step => step.op === 'block')[1]");
    int event = (int)ASK_NUMBER("wait.event");
    struct span spans[] = {
        {SPAN_ON_CPU, 1, 1000, .length = 9000},
        {SPAN_PARK, 2, 2000, 5000, (uint64_t)ASK_NUMBER("threads[2].steps.indexOf(wait) + 1"), 1}};

    run.spans = (struct spans){spans, .count = COUNT_OF(spans)};
    open_sample(run, false);
    browser_click(browser, "document.querySelector('#kernel summary')");
    browser_click(browser,
                  "(({x, y}) => ({x: x + 9, y: y + 5 + kernelChart.canvas.getBoundingClientRect().y}))"
                  "(kernelChart.targets.find(target => target.tip().includes('parks')))");
    assert_int_equal(shown_event(), event);
    assert_string_equal(text_of("#tip"), "worker-2: parks, woken by worker-1, 5.00 µs");
}

static void open_bug(const char *name)
{
    const char *state = scratch_path(&scratch, "state");
    char *class_path = example_class_path(name);

    setenv("XDG_STATE_HOME", state, true);
    struct process process =
        PROCESS_RUN(TEST_COMMAND, "explore", "--jobs=1", "--seed=1", "--time=100", "-o",
                    scratch_path(&scratch, "run.rws"), "--", jdk_list()->java, "-cp", class_path, name);

    process_assert_status(&process, EXIT_FAILED);
    process_free(&process);
    free(class_path);
    open_schedule("examples/java/bugs", false);
}

static void a_deadlock_opens_on_its_cycle(void **state)
{
    (void)state;
    open_bug("SettingsCompareDeadlock");
    assert_shows("#headline", "Deadlock: \"primary\" and \"standby\" wait for each other");
    assert_shows("#details h2", "waits to lock Hashtable");
    assert_shows(".here", "if (!mine.equals(other))");
    assert_holds(
        "story.every(({step}) => (({x}) => x > chart.gutter && x < chart.width)(chart.pointOf(step)))");
    assert_painted("(({x, y}) => ({x, y: y + 14 * Math.sign(chart.pointOf(failure.other.steps[0]).y - "
                   "y)}))(chart.pointOf(failure))",
                   "failure");

    /* Which of the two threads comes first depends on the search. */
    char *hold =
        memory_format("%s locks Hashtable", ASK("byId('details').innerText.match(/held by \"(\\w+)/)[1]"));

    browser_click(browser, "document.querySelector('#details .link')");
    assert_shows("#details h2", hold);
    browser_click(browser, "document.querySelector('#story li:first-child button')");
    browser_press(browser, "n");
    assert_string_equal(text_of("#story [aria-current=true] .badge"), "2");
    free(hold);
}

static void a_race_leads_from_one_access_to_the_other(void **state)
{
    (void)state;
    open_bug("LazyDigitTable");
    assert_shows(".here", "throw new AssertionError");
    click_step("steps.find(step => step.race && step.race === step.after && step.chapter)");
    assert_shows("#details", "Races with");
    assert_shows(".here", "if (!fixed && values != null)");
    browser_press(browser, "b");
    assert_shows(".here", "values = new int[128];");
}

static int start(void **state)
{
    (void)state;
    scratch_setup(&scratch);
    browser = browser_start(scratch_path(&scratch, "browser"));
    return 0;
}

static int stop(void **state)
{
    (void)state;
    browser_stop(browser);
    return scratch_teardown(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_programs_text_stays_text_and_nothing_is_requested),
        cmocka_unit_test(clicks_and_keys_move_the_selection),
        cmocka_unit_test(the_view_zooms_and_moves),
        cmocka_unit_test(search_lists_the_matches_and_goes_through_them),
        cmocka_unit_test(a_long_run_keeps_the_steps_before_its_failure),
        cmocka_unit_test(the_kernel_has_its_own_chart_which_leads_to_the_steps),
        cmocka_unit_test(a_deadlock_opens_on_its_cycle),
        cmocka_unit_test(a_race_leads_from_one_access_to_the_other),
    };

    return cmocka_run_group_tests(tests, start, stop);
}
