#include "bursts.h"

#include <float.h>
#include <string.h>

#include "base/compiler.h"

enum { BACK = W2V_BATCH_INPUTS, RUN = 256 };
_Static_assert(BACK < 32, "the history of repeats is held in the bits of one word");

/* Mark each of a run of words that equals one of those just before it. The compiler does eight at a time. */
static void mark_repeats(const uint16_t *restrict words, uint16_t *restrict repeated)
{
    for (int i = 0; i < RUN; i++) {
        uint16_t found = 0;
        W2V_UNROLLED_FOR (int before = 0; before < BACK; before++)
            found |= words[i + before] == words[i + BACK];
        repeated[i] = found;
    }
}

void w2v_find_bursts(w2v_kept *kept, float *input_rates, uint32_t count)
{
    static const float most[] = {FLT_MAX, 1};        /* a table, because a branch would often be mispredicted */
    uint16_t words[BACK + RUN] = {0}, repeated[RUN]; /* Words whose low bits agree pass for one, which is safe. */
    uint32_t history = 0, recent = 0, bursts = 0;
    for (uint32_t first = 0; first < count; first += RUN) {
        const uint32_t length = W2V_MIN(count - first, RUN);
        memcpy(words, words + RUN, BACK * sizeof *words);
        for (uint32_t i = 0; i < length; i++)
            words[BACK + i] = (uint16_t)(kept[first + i].word + 1);
        mark_repeats(words, repeated);
        for (uint32_t i = 0; i < length; i++) {
            input_rates[first + i] = W2V_MIN(input_rates[first + i], most[repeated[i]]);
            history = history << 1 | repeated[i];
            recent += repeated[i] - (history >> BACK & 1);
            kept[first + i].bursts = bursts += recent >= W2V_BURST_REPEATS;
        }
    }
}
