/* Drawing negatives, which are also called noise words.
 *
 * Fetching a negative's row from memory costs more than training it, so windows share their negatives. A span is
 * W2V_SPAN_WINDOWS consecutive windows, and a set is the negatives for one window. Each span draws fewer sets than it
 * has windows, and the windows take them in turn, so those that share a set lie far apart in the text. */
#ifndef W2V_NOISE_H
#define W2V_NOISE_H

#include "model.h"
#include "replica.h"

_Static_assert(W2V_IS_POWER_OF_TWO(W2V_SPAN_WINDOWS) && W2V_IS_POWER_OF_TWO(W2V_FEWEST_SETS),
               "w2v_noise_set finds a window's set with a mask");
_Static_assert(2 * W2V_FEWEST_SETS <= W2V_SPAN_WINDOWS,
               "wide windows have twice the sets, and each set needs a window");

typedef struct {
    uint32_t sets;   /* the number of sets in a whole span, which is a power of two */
    uint32_t drawn;  /* the number in the current span, which is smaller if the block ends early */
    uint32_t *words; /* the current span's negatives, one set after another */
    float *rates;    /* the rate of each one's output row */
    float **rows;    /* and that row */

    /* Training pushes the tables out of the cache, so the negatives of several spans are drawn at once. `words` and
     * `rates` point into these arrays. */
    uint32_t spans;
    uint32_t *all_words;
    float *all_rates;
} w2v_noise;

/* Returns false if memory ran out. */
bool w2v_noise_init(w2v_noise *noise, const w2v_model *model);
void w2v_noise_free(w2v_noise *noise);

/* Draw the negatives for the span that starts at a block's window number `window`. The block is at `position` in the
 * epoch, and has at most `windows` left. Its spans must be drawn in order. */
void w2v_noise_draw(w2v_noise *noise, const w2v_model *model, uint64_t seed, uint64_t position, uint32_t window,
                    uint32_t windows);

/* Look up the rows of the negatives that were drawn, and count the uses that they will have. */
void w2v_noise_find_rows(w2v_noise *noise, const w2v_model *model, w2v_replica *output);

/* The set that a block's n-th window takes. */
W2V_INLINE size_t w2v_noise_set(const w2v_noise *noise, uint32_t n) { return n & (noise->sets - 1); }

#endif
