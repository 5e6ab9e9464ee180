/* Training words that are made of parts, such as n-grams or attributes, one stretch of the corpus at a time.
 *
 * fastText reads and writes all of a word's twenty or so rows for every prediction. Here the vector of each distinct
 * word in a stretch is composed once, the workers train those vectors as ordinary rows, and then each word's change is
 * added to its own row and to its parts. So the kernel knows nothing of parts.
 *
 * As in fastText, a part takes the whole change of each word that has it. But during a stretch the words do not see
 * each other's changes. If n words share an error, each corrects it, and a part that they all have would correct it n
 * times over and diverge. So each part has a load, which is how many times over its words may have corrected an error.
 * Where the load is above a limit, the part's changes are scaled down to that limit.
 *
 * The functions are listed in the order of their use. Several threads may share a step, but each step must end before
 * the next begins. The result does not depend on how the work is divided. */
#ifndef W2V_STRETCH_H
#define W2V_STRETCH_H

#include "base/memory.h"
#include "model.h"
#include "text/tokens.h"

/* The caller owns the arrays. */
typedef struct {
    const w2v_model *model; /* its inputs are the composed vectors, of which only the stretch's words' are valid */
    uint32_t parts;
    float *own, *shared;      /* words x size, and parts x size: each word's own row, and each part's row */
    const float *own_weights; /* the weight of each word's own row in its vector (see compose.h) */
    const int64_t *starts;    /* word w has the parts rows[starts[w] .. starts[w + 1]) */
    const uint32_t *rows;     /* a part past the last row counts as zeros, and is not trained */
    const float *own_locks, *part_locks; /* a factor on the changes to each such row, or NULL */

    uint32_t *counts;   /* how often the stretch has each word */
    uint32_t *present;  /* its distinct words, with room for one more than there are words */
    uint32_t distinct;  /* their number */
    float *loads;       /* the load of each part of those words */
    float crowding;     /* a load L counts as L * (1 + crowding * L) */
    w2v_scratch before; /* a row for each of them: its vector before training, and later that less the vector after */
} w2v_stretch;

/* Start on the stretch tokens[first .. end), and list its words. Its windows also reach the words of the margins, as far
 * as its first and last sentences go. */
void w2v_stretch_start(w2v_stretch *stretch, const w2v_token *tokens, size_t count, size_t first, size_t end);

/* Compose the vectors of the words present[first .. end). */
void w2v_stretch_compose(w2v_stretch *stretch, uint32_t first, uint32_t end);

/* Find the loads. Training on one token at the rate 1 is taken to correct the share `pull` of its word's error. No
 * word corrects more than all of it. An error that all the words share is corrected faster, so a load counts up to
 * `stiffness` times, in proportion to the share of all the words' load that it is. This may run beside composing. */
void w2v_stretch_weigh(w2v_stretch *stretch, float pull, float stiffness);

/* After training, find the changes of the words present[first .. end), and add them to those words' own rows. */
void w2v_stretch_measure(w2v_stretch *stretch, uint32_t first, uint32_t end);

/* Add the changes to the parts, whose loads are limited to `most_load`. Each of several `members` does this for its own
 * share of the parts. */
void w2v_stretch_spread(w2v_stretch *stretch, float most_load, uint32_t member, uint32_t members);

#endif
