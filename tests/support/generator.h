/*
 * Random concurrent Java programs, put together from tests/generator/parts.txt.
 *
 * A program's actors each run a random tree of statements over a few shared parts, and print a digest of
 * all that they saw. So its output differs from run to run, yet it is correct under every schedule. Given
 * any argument, it also makes one mistake that only some schedules show. With -Drounds=N the actors
 * repeat their statements.
 */
#pragma once

#include <stdint.h>

/* The class that every program needs beside it. */
#define GENERATOR_RUNTIME "tests/generator/Actor.java"

/* The source of a class with this name. One seed always gives the same one. The caller frees it. */
char *generator_program(const char *name, uint64_t seed);
