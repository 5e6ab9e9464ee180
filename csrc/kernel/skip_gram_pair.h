/* A pair of skip-gram windows with five negatives. Its many inputs go past a band of the outputs twice:
 * first to gather the outputs' updates in registers, then to take their own from the outputs as they were. */
#include "pair.h"
#include "step.h"

enum { PAIR_BAND = 2, PAIR_STEPS = W2V_BATCH_INPUTS * W2V_STEP_STRIDE };

/* changes[n] += steps[m][n] * inputs[m] */
W2V_INLINE void gather(vec changes[][PAIR_BAND], context words, const float *steps, size_t at, int width, size_t part)
{
    for (uint32_t m = 0; m < words.count; m++, steps += W2V_STEP_STRIDE) {
        vec x[PAIR_BAND];
        W2V_UNROLLED_FOR (int i = 0; i < width; i++)
            x[i] = load(words.rows[m] + at + i * LANES, lanes_of(i, width, part));
        W2V_UNROLLED_FOR (int n = 0; n < W2V_TILE; n++)
            W2V_UNROLLED_FOR (int i = 0; i < width; i++)
                changes[n][i] = vec_fma(vec_set(steps[n]), x[i], changes[n][i]);
    }
}

/* output += change. `before` may be `change`. */
W2V_INLINE void move_output(float *output, const vec *change, vec *before, int width, size_t part)
{
    W2V_UNROLLED_FOR (int i = 0; i < width; i++) {
        vec y = load(output + i * LANES, lanes_of(i, width, part));
        IN_REGISTER(y);
        store(output + i * LANES, vec_add(y, change[i]), lanes_of(i, width, part));
        before[i] = y;
    }
}

/* inputs[m] += steps[m][n] * outputs[n] */
W2V_INLINE void scatter(vec outputs[][PAIR_BAND], context words, const float *steps, size_t at, int width, size_t part)
{
    for (uint32_t m = 0; m < words.count; m++, steps += W2V_STEP_STRIDE) {
        float *input = words.rows[m] + at;
        vec x[PAIR_BAND];
        W2V_UNROLLED_FOR (int i = 0; i < width; i++)
            x[i] = load(input + i * LANES, lanes_of(i, width, part));
        W2V_UNROLLED_FOR (int n = 0; n < W2V_TILE; n++)
            W2V_UNROLLED_FOR (int i = 0; i < width; i++)
                x[i] = vec_fma(vec_set(steps[n]), outputs[n][i], x[i]);
        W2V_UNROLLED_FOR (int i = 0; i < width; i++)
            store(input + i * LANES, x[i], lanes_of(i, width, part));
    }
}

W2V_INLINE void word_pair_band(const pair *two, const float *steps, size_t at, int width, size_t part)
{
    vec tile[W2V_TILE][PAIR_BAND], centers[2][PAIR_BAND]; /* the tile's first row serves each center in turn */
    W2V_UNROLLED_FOR (int i = PAIR_BAND; i < W2V_TILE * PAIR_BAND; i++)
        tile[i / PAIR_BAND][i % PAIR_BAND] = vec_set(0);
    W2V_UNROLLED_FOR (int w = 0; w < 2; w++) {
        stream_in(two->next_inputs[w] + at, width);
        stream_in(two->next_centers[w] + at, width);
        tile[0][0] = tile[0][1] = vec_set(0);
        gather(tile, two->contexts[w], steps + w * PAIR_STEPS, at, width, part);
        move_output(two->centers[w] + at, tile[0], centers[w], width, part);
    }
    W2V_UNROLLED_FOR (int n = 1; n < W2V_TILE; n++)
        move_output(two->negatives[n - 1] + at, tile[n], tile[n], width, part);
    W2V_UNROLLED_FOR (int w = 0; w < 2; w++) {
        stream_in(two->next_negatives[w] + at, width);
        W2V_UNROLLED_FOR (int i = 0; i < width; i++)
            tile[0][i] = centers[w][i];
        scatter(tile, two->contexts[w], steps + w * PAIR_STEPS, at, width, part);
    }
}

W2V_NOINLINE void update_word_pair(const pair *two, const float *steps, size_t size)
{
    EACH_BAND_UP(size, PAIR_BAND, word_pair_band, two, steps);
}

W2V_INLINE void skip_gram_pair(w2v_worker *worker, const w2v_window *windows, const context *contexts, size_t size,
                               likelihood *seen)
{
    pair two;
    find_pair(&two, worker, windows, contexts, W2V_USUAL_NEGATIVES, size);
    W2V_UNROLLED_FOR (int w = 0; w < 2; w++) {
        binary_steps(worker, windows + w, 0, W2V_TILE, contexts[w].rows, contexts[w].count,
                     worker->steps.data + w * PAIR_STEPS, false, size, seen);
        worker->predictions += contexts[w].count;
    }
    update_word_pair(&two, worker->steps.data, size);
}
