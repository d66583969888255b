/* For the benchmarks. */
#pragma once

#include <stdlib.h>

static inline int median_compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* Leaves the figures sorted. */
static inline double median(double *figures, int count)
{
    qsort(figures, count, sizeof *figures, median_compare);
    return (figures[(count - 1) / 2] + figures[count / 2]) / 2;
}
