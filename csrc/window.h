#ifndef W2V_WINDOW_H
#define W2V_WINDOW_H

#include <stdbool.h>
#include <stdint.h>

/* The kept words [first, end), less the one at `center`, predict that one. */
typedef struct {
    uint32_t first, center, end;
    uint32_t first_output, outputs;
    float alpha;
    bool paired;         /* with the next window, which has the same negatives */
    uint16_t next_noise; /* where the pair's share of the next set starts, for prefetching */
} w2v_window;

#endif
