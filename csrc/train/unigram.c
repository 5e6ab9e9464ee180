#include "unigram.h"

#include <math.h>
#include <stdlib.h>

/* Set `mass` to the number of buckets that each word should fill. The masses add up to `words`. */
static void weigh(const int64_t *counts, uint32_t words, double exponent, double *mass)
{
    /* Counts are divided by that of the heaviest word, so that their powers cannot overflow. */
    int64_t heaviest = counts[0];
    for (uint32_t i = 1; i < words; i++)
        if (counts[i] > 0 && (heaviest <= 0 || (exponent >= 0 ? counts[i] > heaviest : counts[i] < heaviest)))
            heaviest = counts[i];
    double total = 0;
    for (uint32_t i = 0; i < words; i++)
        total += mass[i] = heaviest <= 0 ? 1 : counts[i] <= 0 ? 0 : pow((double)counts[i] / (double)heaviest, exponent);
    for (uint32_t i = 0; i < words; i++)
        mass[i] *= words / total;
}

bool w2v_unigram_build(const int64_t *counts, uint32_t words, double exponent, w2v_unigram_bucket *table)
{
    double *mass = malloc(words * sizeof *mass);
    /* Words that fill less than a bucket are listed from the front, and the others from the back. */
    uint32_t *pending = malloc(words * sizeof *pending);
    bool ok = mass && pending;
    if (ok) {
        weigh(counts, words, exponent, mass);
        uint32_t light = 0, heavy = words;
        for (uint32_t i = 0; i < words; i++) {
            pending[mass[i] < 1 ? light++ : --heavy] = i;
            table[i] = (w2v_unigram_bucket){UINT32_MAX, i};
        }
        while (light > 0 && heavy < words) {
            uint32_t word = pending[--light], donor = pending[heavy];
            table[word] = (w2v_unigram_bucket){(uint32_t)(mass[word] * 4294967296.0), donor};
            mass[donor] -= 1 - mass[word];
            if (mass[donor] < 1)
                pending[light++] = pending[heavy++];
        }
    }
    free(mass);
    free(pending);
    return ok;
}
