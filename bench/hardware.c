/* Training does arithmetic and it fetches rows. These functions do each of the two alone, to show the most that the
 * machine can do. hardware.py builds this file with -march=native. */
#include <stddef.h>
#include <stdint.h>

typedef float vec __attribute__((vector_size(__BIGGEST_ALIGNMENT__), aligned(4)));
enum { LANES = sizeof(vec) / sizeof(float), CHAINS = 12, SIZE = 100, AHEAD = 16 };

/* Returns how many numbers were multiplied and added. */
double multiply_add(long turns, float *anywhere)
{
    vec sums[CHAINS], factor = *(vec *)anywhere;
    for (int i = 0; i < CHAINS; i++)
        sums[i] = factor + (float)i;
    for (long turn = 0; turn < turns; turn++)
        for (int i = 0; i < CHAINS; i++)
            sums[i] = sums[i] * factor + 1;
    for (int i = 0; i < CHAINS; i++)
        *(vec *)anywhere += sums[i];
    return (double)turns * CHAINS * LANES;
}

/* Read and write each of these rows once. */
void touch_rows(float *matrix, const int64_t *rows, long count)
{
    for (long at = 0; at + AHEAD < count; at++) {
        float *row = matrix + rows[at] * SIZE, *later = matrix + rows[at + AHEAD] * SIZE;
        for (int i = 0; i < SIZE; i += 16)
            __builtin_prefetch(later + i, 1);
        for (int i = 0; i < SIZE; i++)
            row[i] += 1;
    }
}
