#include "tests/support/bench.h"

#include "tests/support/files.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double CONFIDENCE = 0.95;

const char *bench_setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);

    return value && *value ? value : otherwise;
}

int bench_count(const char *name, int otherwise, int most)
{
    const char *text = bench_setting(name, NULL);
    long count = text ? strtol(text, NULL, 10) : otherwise;

    if (count < 1 || count > most) {
        fprintf(stderr, "%s must be from 1 to %d\n", name, most);
        exit(EXIT_FAILURE);
    }
    return (int)count;
}

void bench_start(void **scratch)
{
    scratch_setup(scratch);
    setenv("XDG_STATE_HOME", scratch_path(scratch, "state"), true);
    setvbuf(stdout, NULL, _IOLBF, 0);
}

/* By the sign test. */
int bench_spare_figures(int count)
{
    double term = pow(2, -count);
    double tail = term;
    int spare = 0;

    for (;; spare++) {
        term *= (double)(count - spare) / (spare + 1);
        tail += term;
        if (2 * tail > 1 - CONFIDENCE)
            return spare;
    }
}
