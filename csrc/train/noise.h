/* Negatives. Fetching one's row costs more than training it, so each span of windows draws some sets
 * of them, which its windows take in turn. Those that share a set lie far apart. */
#ifndef W2V_NOISE_H
#define W2V_NOISE_H

#include "model.h"
#include "replica.h"

enum { W2V_SPAN_WINDOWS = 256 };

typedef struct {
    uint32_t sets;   /* in a span: a power of two */
    uint32_t drawn;  /* the sets in use, which are fewer in a short span */
    uint32_t *words; /* set after set */
    float **rows;    /* of those words */
} w2v_noise;

bool w2v_noise_init(w2v_noise *noise, const w2v_model *model);
void w2v_noise_free(w2v_noise *noise);

/* Draw the words of a span, which starts at about this `window` of the epoch and has at most `windows`. */
void w2v_noise_draw(w2v_noise *noise, const w2v_model *model, uint64_t seed, uint64_t window, uint32_t windows);

/* Look up their rows, and count the uses that they will have. */
void w2v_noise_find_rows(w2v_noise *noise, const w2v_model *model, w2v_replica *output);

/* The set that a block's n-th window takes. */
W2V_INLINE size_t w2v_noise_set(const w2v_noise *noise, uint32_t n) { return n & (noise->sets - 1); }

#endif
