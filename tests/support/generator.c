#include "tests/support/generator.h"

#include "common/memory.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/test.h"

#include <stdio.h>

#define PARTS_FILE "tests/generator/parts.txt"

enum {
    MAX_ACTORS = 4,
    MAX_PHASES = 3,
    MAX_DEPTH = 3,
    MAX_NUMBER = 4,
    /* What a block within a statement has at most; a phase has twice as many. */
    MAX_STATEMENTS = 3,
    /* Few parts make the actors contend, and many make them meet in unusual ways. */
    MIN_PARTS = 2,
    MAX_PARTS = 9,
};

enum role {
    PART,
    DECLARE,
    DO,
    WAIT,
    GUARD,
    AROUND,
    MEET,
    LAUNCH,
    FINISH,
    BUG,
    ROLE_COUNT
};

static const char *const KEYWORDS[ROLE_COUNT] = {"part ",   "declare ", "do ",     "wait ",   "guard ",
                                                 "around ", "meet ",    "launch ", "finish ", "bug "};

struct fragment {
    enum role role;
    unsigned part;
    const char *text;
};

struct generator {
    struct dice dice;
    FILE *out;
    /* Those of the parts that were drawn. */
    struct fragment *fragments;
    size_t count;
};

/* Where a statement stands. */
struct scope {
    unsigned depth;
    /* The part of the innermost guard, or 0. The first part has none. */
    unsigned guard;
};

static enum role role_of(const char *line)
{
    enum role role = PART;

    while (role < ROLE_COUNT && strncmp(line, KEYWORDS[role], strlen(KEYWORDS[role])) != 0)
        role++;
    if (role == ROLE_COUNT)
        fail_msg(PARTS_FILE " has a line without a keyword: %s", line);
    return role;
}

/* The fragments point into the text. Returns the number of parts. */
static unsigned read_fragments(struct generator *generator, char *text)
{
    size_t capacity = 0;
    unsigned parts = 0;

    for (char *at = text; (at = strstr(at, "\n "));)
        *at = ' ';
    for (char *line; (line = strsep(&text, "\n"));) {
        if (!*line || *line == ';')
            continue;
        enum role role = role_of(line);

        parts += role == PART;
        generator->fragments =
            memory_grow(generator->fragments, &capacity, generator->count + 1, sizeof(struct fragment));
        generator->fragments[generator->count++] =
            (struct fragment){role, parts - 1, line + strlen(KEYWORDS[role])};
    }
    return parts;
}

static unsigned between(struct generator *generator, unsigned least, unsigned most)
{
    return least + dice_below(&generator->dice, most - least + 1);
}

static void draw_parts(struct generator *generator, unsigned parts)
{
    bool *is_drawn = memory_new(parts, sizeof *is_drawn);
    size_t kept = 0;

    is_drawn[0] = true;
    for (unsigned left = between(generator, MIN_PARTS, MAX_PARTS); left && parts > 1; left--)
        is_drawn[between(generator, 1, parts - 1)] = true;
    for (size_t i = 0; i < generator->count; i++)
        if (is_drawn[generator->fragments[i].part])
            generator->fragments[kept++] = generator->fragments[i];
    generator->count = kept;
    free(is_drawn);
}

static const struct fragment *draw_any(struct generator *generator)
{
    return &generator->fragments[dice_below(&generator->dice, generator->count)];
}

/* The first part has a fragment for each role that is drawn this way. */
static const struct fragment *draw(struct generator *generator, enum role role)
{
    const struct fragment *fragment;

    do
        fragment = draw_any(generator);
    while (fragment->role != role);
    return fragment;
}

/* These rules are why no program deadlocks. An `around` may hand its statements to another thread. */
static bool fits(const struct fragment *fragment, struct scope scope)
{
    switch (fragment->role) {
    case DO:
        return true;
    case WAIT:
        return !scope.guard;
    case GUARD:
        return scope.depth < MAX_DEPTH && fragment->part > scope.guard;
    case AROUND:
        return scope.depth < MAX_DEPTH && !scope.guard;
    default:
        return false;
    }
}

static void write_block(struct generator *generator, struct scope scope, unsigned most);

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static void write_fragment(struct generator *generator, const struct fragment *fragment, struct scope scope)
{
    struct scope inner = {scope.depth + 1, fragment->role == GUARD ? fragment->part : scope.guard};

    fprintf(generator->out, "\n%*s", (int)inner.depth * 4, "");
    for (const char *at = fragment->text; *at; at++) {
        if (*at == '$')
            fprintf(generator->out, "%u", fragment->part);
        else if (*at == '#')
            fprintf(generator->out, "%u", between(generator, 1, MAX_NUMBER));
        else if (*at == '`')
            fprintf(generator->out, "%u", scope.depth);
        else if (*at == '@')
            write_block(generator, inner, MAX_STATEMENTS);
        else
            fputc(*at, generator->out);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void write_block(struct generator *generator, struct scope scope, unsigned most)
{
    for (unsigned left = between(generator, 1, most); left;) {
        const struct fragment *fragment = draw_any(generator);

        if (fits(fragment, scope)) {
            write_fragment(generator, fragment, scope);
            left--;
        }
    }
}

static void write_all(struct generator *generator, enum role role)
{
    for (size_t i = 0; i < generator->count; i++)
        if (generator->fragments[i].role == role)
            write_fragment(generator, &generator->fragments[i], (struct scope){0});
}

/* Actors that run the same code contend the most, so there may be fewer scripts than actors. */
static void write_scripts(struct generator *generator, unsigned scripts)
{
    const struct fragment *meetings[MAX_PHASES];
    unsigned phases = between(generator, 1, MAX_PHASES);

    for (unsigned phase = 0; phase < phases; phase++)
        meetings[phase] = draw(generator, MEET);
    for (unsigned script = 0; script < scripts; script++) {
        fprintf(generator->out, "\nstatic void script%u(Actor a) throws Exception {", script);
        for (unsigned phase = 0; phase < phases; phase++) {
            write_fragment(generator, meetings[phase], (struct scope){0});
            write_block(generator, (struct scope){0}, 2 * MAX_STATEMENTS);
        }
        fputs("\n}\n", generator->out);
    }
}

static void write_main(struct generator *generator, unsigned actors, unsigned scripts)
{
    FILE *out = generator->out;

    fputs("\nstatic void bug(Actor a) throws Exception {", out);
    write_fragment(generator, draw(generator, BUG), (struct scope){0});
    fputs("\n}\n\npublic static void main(String[] args) throws Exception {\n"
          "    int rounds = Integer.getInteger(\"rounds\", 1);\n"
          "    Actor[] actors = IntStream.range(0, ACTORS).mapToObj(Actor::new).toArray(Actor[]::new);\n"
          "    Actor.Body[] bodies = {\n",
          out);
    for (unsigned i = 0; i < actors; i++)
        fprintf(out,
                "        () -> { if (args.length > 0) bug(actors[%u]); "
                "for (int r = 0; r < rounds; r++) script%u(actors[%u]); },\n",
                i, i % scripts, i);
    fputs("    };", out);
    write_fragment(generator, draw(generator, LAUNCH), (struct scope){0});
    fputs("\n    for (Actor a : actors) a.report();", out);
    write_all(generator, FINISH);
    fputs("\n}\n", out);
}

static void write_class(struct generator *generator, const char *name)
{
    static const char *const PACKAGES[] = {"lang.invoke",          "lang.ref",    "util",
                                           "util.concurrent",      "util.stream", "util.concurrent.atomic",
                                           "util.concurrent.locks"};
    unsigned actors = between(generator, 2, MAX_ACTORS);
    unsigned scripts = between(generator, 1, actors);

    for (size_t i = 0; i < COUNT_OF(PACKAGES); i++)
        fprintf(generator->out, "import java.%s.*;\n", PACKAGES[i]);
    fprintf(generator->out, "\npublic class %s {\n    static final int ACTORS = %u;", name, actors);
    write_all(generator, DECLARE);
    fputc('\n', generator->out);
    write_scripts(generator, scripts);
    write_main(generator, actors, scripts);
    fputs("}\n", generator->out);
}

char *generator_program(const char *name, uint64_t seed)
{
    char *parts = file_read(PARTS_FILE, NULL);
    char *source;
    size_t size;
    struct generator generator = {.dice = {.seed = seed}, .out = open_memstream(&source, &size)};

    assert_non_null(generator.out);
    draw_parts(&generator, read_fragments(&generator, parts));
    write_class(&generator, name);
    assert_int_equal(fclose(generator.out), 0);
    free(generator.fragments);
    free(parts);
    return source;
}
