#include "bursts.h"

#include <float.h>

#include "base/compiler.h"

_Static_assert(W2V_BATCH_INPUTS < 32, "the history of repeats is held in the bits of one word");

void w2v_find_bursts(w2v_kept *kept, float *input_rates, uint32_t count)
{
    static const float most[] = {FLT_MAX, 1}; /* a table, because a branch would often be mispredicted */
    /* The last place of each slot's words. Words that share a slot, and places that wrap round, only add repeats. */
    uint16_t latest[W2V_TALLY_SLOTS] = {0};
    uint32_t history = 0, recent = 0, bursts = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint16_t *slot = &latest[kept[i].word % W2V_TALLY_SLOTS], place = (uint16_t)(i + W2V_BATCH_INPUTS + 1);
        const bool repeated = (uint16_t)(place - *slot) <= W2V_BATCH_INPUTS;
        *slot = place;
        input_rates[i] = W2V_MIN(input_rates[i], most[repeated]);
        history = history << 1 | repeated;
        recent += repeated - (history >> W2V_BATCH_INPUTS & 1);
        kept[i].bursts = bursts += recent >= W2V_BURST_REPEATS;
    }
}
