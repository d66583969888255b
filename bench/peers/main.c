/* Compares reweave with other ways to find the bugs in examples/java/bugs. docs/benchmarks.md has the method.
 */
#include "bench/peers/measure.h"
#include "common/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum {
    NAME_WIDTH = 26,
    CELL_WIDTH = 10,
};

enum measure {
    RATE,
    COMMAND,
    SEARCH,
};

struct row {
    struct figures of[TOOL_COUNT];
};

struct table {
    struct settings settings;
    bool has_tool[TOOL_COUNT];
    struct row *rows;
};

static const struct column {
    enum tool_id tool;
    enum measure measure;
} columns[] = {
    {TOOL_REWEAVE, RATE}, {TOOL_FRAY, RATE},        {TOOL_LINCHECK, RATE},
    {TOOL_FLOOR, RATE},   {TOOL_REWEAVE, COMMAND},  {TOOL_REWEAVE, SEARCH},
    {TOOL_FRAY, COMMAND}, {TOOL_LINCHECK, COMMAND}, {TOOL_RERUN, COMMAND},
};

static const char *const units[] = {[RATE] = "a second", [COMMAND] = "command s", [SEARCH] = "search s"};

static const struct absence {
    const char *word;
    const char *meaning;
} absences[FIGURE_KIND_COUNT] = {
    [FIGURE_NOT_TAKEN] = {"-", NULL},
    [FIGURE_MISSED] = {"miss", "no failure within the cap"},
    [FIGURE_OTHER_FAILURE] = {"other", "a failure, but not the expected kind"},
    [FIGURE_EXHAUSTED] = {"done", "ran out of schedules before the window's end"},
    [FIGURE_FALSE_ALARM] = {"alarm", "cannot run it: flags the fixed variant"},
    [FIGURE_STALLED] = {"stall", "cannot run it: finishes no schedule in the window"},
    [FIGURE_ERROR] = {"error", "cannot run it: the tool itself fails"},
};

static struct figure cell(const struct row *row, struct column column)
{
    const struct figures *figures = &row->of[column.tool];

    if (column.measure == RATE)
        return figures->rate;
    return column.measure == COMMAND ? figures->command_seconds : figures->search_seconds;
}

/* The table */

static void print_heading(const struct settings *settings)
{
    printf("On core %d. Schedules a second: over %g s, after %g s of warming up.\n", settings->core,
           settings->window_seconds, settings->warm_up_seconds);
    printf("Seconds to the first failure: the median of %zu, with a cap of %g s.\n\n%*s",
           settings->seeds.count, settings->cap_seconds, NAME_WIDTH, "");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        printf("%*s", CELL_WIDTH, tool_name(columns[i].tool));
    printf("\n%*s", NAME_WIDTH, "");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        printf("%*s", CELL_WIDTH, units[columns[i].measure]);
    printf("\n");
}

static void print_figure(struct figure figure, enum measure measure)
{
    char *number = memory_format("%s%s%.*f", figure.reloads_classes ? "*" : "",
                                 figure.walks_randomly ? "~" : "", measure == RATE ? 0 : 2, figure.value);

    printf("%*s", CELL_WIDTH, figure.kind == FIGURE_VALUE ? number : absences[figure.kind].word);
    free(number);
}

static void print_row(const char *program, const struct row *row)
{
    printf("%-*s", NAME_WIDTH, program);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        print_figure(cell(row, columns[i]), columns[i].measure);
    printf("\n");
}

static void print_legend(void)
{
    printf("\n");
    for (size_t i = 0; i < COUNT_OF(absences); i++) {
        if (absences[i].meaning)
            printf("%-6s %s\n", absences[i].word, absences[i].meaning);
    }
    printf("*      Fray had to reload the program's classes for each schedule\n"
           "~      Fray's random walk found it, after its partial-order sampling had not\n");
    printf("The commands and their output are in %s\n", PEERS_LOG);
}

/* Geometric means */

struct mean {
    double logarithms;
    size_t count;
};

static void mean_add(struct mean *mean, double value)
{
    mean->logarithms += log(value);
    mean->count++;
}

static struct figure mean_figure(struct mean mean)
{
    if (!mean.count)
        return (struct figure){.kind = FIGURE_NOT_TAKEN};
    return (struct figure){.kind = FIGURE_VALUE, .value = exp(mean.logarithms / (double)mean.count)};
}

static void print_column_means(const struct table *table)
{
    struct mean means[COUNT_OF(columns)] = {0};

    printf("%-*s", NAME_WIDTH, "geometric mean");
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        for (size_t program = 0; program < table->settings.programs.count; program++) {
            struct figure figure = cell(&table->rows[program], columns[i]);

            if (figure.kind == FIGURE_VALUE)
                mean_add(&means[i], figure.value);
        }
        print_figure(mean_figure(means[i]), columns[i].measure);
    }
    printf("\n%-*s", NAME_WIDTH, "of so many programs");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        printf("%*zu", CELL_WIDTH, means[i].count);
    printf("\n");
}

/* How many times better the first column is than the second, over the programs that have both figures. */
static void print_advantage(const struct table *table, struct column ours, struct column theirs)
{
    struct mean mean = {0};

    for (size_t program = 0; program < table->settings.programs.count; program++) {
        struct figure our = cell(&table->rows[program], ours), their = cell(&table->rows[program], theirs);

        if (our.kind == FIGURE_VALUE && their.kind == FIGURE_VALUE)
            mean_add(&mean, ours.measure == RATE ? our.value / their.value : their.value / our.value);
    }
    if (mean.count)
        printf("%-9s against %-9s %7.2f times, over %zu of %zu programs\n", units[ours.measure],
               tool_name(theirs.tool), mean_figure(mean).value, mean.count, table->settings.programs.count);
}

static void print_advantages(const struct table *table)
{
    printf("\nreweave's speed, as a geometric mean over the programs for which both tools have a figure\n");
    for (const struct column *theirs = columns; theirs < columns + COUNT_OF(columns); theirs++) {
        if (theirs->tool == TOOL_REWEAVE)
            continue;
        print_advantage(table, (struct column){TOOL_REWEAVE, theirs->measure}, *theirs);
        if (theirs->measure == COMMAND)
            print_advantage(table, (struct column){TOOL_REWEAVE, SEARCH}, *theirs);
    }
}

/* The run */

static bool choose_tools(struct table *table, struct error *error)
{
    const struct string_list *names = &table->settings.tools;

    for (enum tool_id tool = 0; tool < TOOL_COUNT; tool++)
        table->has_tool[tool] = names->count == 0;
    for (size_t i = 0; i < names->count; i++) {
        enum tool_id tool = 0;

        while (tool < TOOL_COUNT && strcasecmp(names->items[i], tool_name(tool)) != 0)
            tool++;
        if (tool == TOOL_COUNT)
            return error_set(error, "PEERS_TOOLS names no such tool: %s", names->items[i]);
        table->has_tool[tool] = true;
    }
    return true;
}

static void fill(struct table *table)
{
    const struct string_list *programs = &table->settings.programs;

    for (size_t i = 0; i < programs->count; i++) {
        fflush(stdout);
        for (enum tool_id tool = 0; tool < TOOL_COUNT; tool++) {
            if (table->has_tool[tool])
                table->rows[i].of[tool] = measure(&table->settings, tool, programs->items[i]);
        }
        print_row(programs->items[i], &table->rows[i]);
    }
}

int main(void)
{
    struct table table = {0};
    struct error error;

    if (!settings_read(&table.settings, &error) || !choose_tools(&table, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    unlink(PEERS_LOG);
    table.rows = memory_new(table.settings.programs.count, sizeof *table.rows);
    print_heading(&table.settings);
    fill(&table);
    print_column_means(&table);
    print_advantages(&table);
    print_legend();
    free(table.rows);
    settings_free(&table.settings);
    return EXIT_SUCCESS;
}
