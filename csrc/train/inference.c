#include "inference.h"

#include <string.h>

/* Start `row` as training starts a tag's, within 1 / size of zero. Other words give another start. */
static void start_row(float *row, uint32_t size, uint64_t seed, const uint32_t *words, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        seed = w2v_random(seed, words[i]);
    for (uint32_t i = 0; i < size; i++)
        row[i] = (float)(int32_t)(w2v_random(seed, i) >> 32) / 2147483648.0f / (float)size;
}

bool w2v_infer(w2v_worker *worker, const w2v_inference *how, uint32_t tag, const uint32_t *words, uint32_t count)
{
    if (count == 0)
        return true;
    start_row(worker->model.tags + (size_t)tag * worker->model.size, worker->model.size, how->seed, words, count);

    /* A block holds the document once for each of several epochs, so that a short one still fills its plans. */
    const uint32_t length = count + 1, copies = W2V_MIN(W2V_INFERRED_AT_ONCE / length + 1, how->epochs);
    w2v_token *tokens = malloc((size_t)copies * length * sizeof *tokens);
    if (!tokens)
        return false;
    tokens[0] = w2v_token_of(W2V_FIRST_TAG + tag);
    for (uint32_t i = 0; i < count; i++)
        tokens[i + 1] = w2v_token_of(words[i]);
    tokens[count] |= W2V_ENDS_SENTENCE;
    for (size_t copy = 1; copy < copies; copy++)
        memcpy(tokens + copy * length, tokens, length * sizeof *tokens);

    /* Every document draws the same series of negatives, so their rows stay in the cache from one to the next. */
    const uint64_t total = (uint64_t)how->epochs * length;
    w2v_block block = {.tokens = tokens, .seed = how->seed, .alpha = how->alpha, .last_position = total};
    block.decay = (how->alpha - how->last_alpha) / (double)total;
    bool loaded = true;
    for (; loaded && block.position < total; block.position += block.count) {
        block.end = block.count = (uint32_t)W2V_MIN((uint64_t)copies * length, total - block.position);
        loaded = w2v_worker_load(worker, &block);
        w2v_worker_run(worker, UINT64_MAX);
    }
    free(tokens);
    return loaded;
}
