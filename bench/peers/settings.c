#include "bench/peers/settings.h"

#include "common/memory.h"
#include "tests/support/example.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* Longer than anyone would wait for one measurement, and far from overflowing as nanoseconds. */
enum {
    MAX_SECONDS = 3600
};

static const char *variable(const char *name, const char *otherwise)
{
    const char *text = getenv(name);

    return text && text[strspn(text, " ")] ? text : otherwise;
}

static bool read_seconds(const char *name, const char *otherwise, double *seconds, struct error *error)
{
    const char *text = variable(name, otherwise);
    char *end;

    *seconds = strtod(text, &end);
    return (!*end && *seconds > 0 && *seconds <= MAX_SECONDS) ||
           error_set(error, "%s must be seconds, above 0 and up to %d, not '%s'", name, MAX_SECONDS, text);
}

/* The last, since the first tends to take the most interrupts. */
static int last_usable_core(void)
{
    int core = CPU_SETSIZE - 1;
    cpu_set_t cores;

    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 0;
    while (!CPU_ISSET(core, &cores))
        core--;
    return core;
}

bool settings_read(struct settings *settings, struct error *error)
{
    *settings = (struct settings){.core = last_usable_core()};
    string_list_add_words(&settings->programs, variable("PEERS_PROGRAMS", ""));
    if (!settings->programs.count)
        settings->programs = example_list("examples/java/bugs");
    string_list_add_words(&settings->tools, variable("PEERS_TOOLS", ""));
    string_list_add_words(&settings->seeds, variable("PEERS_SEEDS", "1 2 3"));
    return read_seconds("PEERS_WARM_UP", "2", &settings->warm_up_seconds, error) &&
           read_seconds("PEERS_WINDOW", "2", &settings->window_seconds, error) &&
           read_seconds("PEERS_CAP", "5", &settings->cap_seconds, error);
}

void settings_free(struct settings *settings)
{
    string_list_free(&settings->programs);
    string_list_free(&settings->tools);
    string_list_free(&settings->seeds);
}
