#include "noise.h"

bool w2v_noise_init(w2v_noise *noise, const w2v_model *model)
{
    /* The windows that share a set must not overlap, so wide ones share less. */
    const uint32_t fewest = model->left + model->right < W2V_FEWEST_SETS ? W2V_FEWEST_SETS : 2 * W2V_FEWEST_SETS;
    noise->sets = W2V_MAX(fewest, W2V_SPAN_WINDOWS / W2V_MAX(model->sharing, 1));
    noise->words = calloc(noise->sets * model->negative + 1, sizeof *noise->words);
    noise->rows = calloc(noise->sets * model->negative + 1, sizeof *noise->rows);
    return noise->words && noise->rows;
}

void w2v_noise_free(w2v_noise *noise)
{
    free(noise->words);
    free(noise->rows);
}

/* Independent draws would leave a rare word with far too few turns as a negative, or far too many, and sharing
 * multiplies that noise. Steps of the golden ratio around the table spread each word's turns evenly instead. */
void w2v_noise_draw(w2v_noise *noise, const w2v_model *model, uint64_t seed, uint64_t window, uint32_t windows)
{
    noise->drawn = W2V_MIN(noise->sets, windows);
    const uint32_t count = noise->drawn * model->negative, words = model->words;
    const w2v_unigram_bucket *unigram = model->unigram;
    uint32_t *drawn = noise->words;
    uint64_t place = seed + window / (W2V_SPAN_WINDOWS / noise->sets) * model->negative * W2V_GOLDEN_STEP;
    for (uint32_t i = 0; i < count; i++, place += W2V_GOLDEN_STEP)
        drawn[i] = w2v_unigram_at(unigram, words, place);
}

void w2v_noise_find_rows(w2v_noise *noise, const w2v_model *model, w2v_replica *output)
{
    const uint32_t uses = W2V_SPAN_WINDOWS / noise->sets;
    for (uint32_t i = 0; i < noise->drawn * model->negative; i++) {
        noise->rows[i] = w2v_replica_use(output, noise->words[i], uses);
        w2v_touch_pages(noise->rows[i], model->size);
    }
}
