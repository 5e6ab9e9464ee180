#include "noise.h"

enum { USUAL_SETS = 32 };

bool w2v_noise_init(w2v_noise *noise, const w2v_model *model)
{
    noise->sets = model->left + model->right < USUAL_SETS ? USUAL_SETS : 2 * USUAL_SETS;
    noise->words = calloc(noise->sets * model->negative + 1, sizeof *noise->words);
    noise->rows = calloc(noise->sets * model->negative + 1, sizeof *noise->rows);
    return noise->words && noise->rows;
}

void w2v_noise_free(w2v_noise *noise)
{
    free(noise->words);
    free(noise->rows);
}

void w2v_noise_draw(w2v_noise *noise, const w2v_model *model, uint64_t seed, uint64_t counter)
{
    const uint32_t negative = model->negative, words = model->words, sets = noise->sets;
    const w2v_unigram_bucket *unigram = model->unigram;
    uint32_t *word = noise->words;
    for (uint32_t set = 0; set < sets; set++) {
        uint64_t bits = w2v_random(seed, counter + set);
        for (uint32_t i = 0; i < negative; i++)
            *word++ = w2v_unigram_draw(unigram, words, bits = w2v_random_after(bits));
    }
}

void w2v_noise_find_rows(w2v_noise *noise, const w2v_model *model, w2v_replica *output)
{
    const uint32_t uses = W2V_SPAN_WINDOWS / noise->sets;
    for (uint32_t i = 0; i < noise->sets * model->negative; i++) {
        noise->rows[i] = w2v_replica_use(output, noise->words[i], uses);
        w2v_touch_pages(noise->rows[i], model->size);
    }
}
