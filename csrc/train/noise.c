#include "noise.h"

_Static_assert(W2V_IS_POWER_OF_TWO(W2V_MIXED_DRAWS), "only then does an odd factor reorder a group");

bool w2v_noise_init(w2v_noise *noise, const w2v_model *model)
{
    /* The windows that share a set must not overlap, so wide ones share less. */
    const uint32_t fewest = model->left + model->right < W2V_FEWEST_SETS ? W2V_FEWEST_SETS : 2 * W2V_FEWEST_SETS;
    noise->sets = W2V_MAX(fewest, W2V_SPAN_WINDOWS / W2V_MAX(model->sharing, 1));
    const size_t in_span = (size_t)noise->sets * model->negative + 1;
    noise->spans = (uint32_t)(W2V_DRAWN_AT_ONCE / in_span + 1);
    noise->all_words = malloc(noise->spans * in_span * sizeof *noise->all_words);
    noise->all_rates = malloc(noise->spans * in_span * sizeof *noise->all_rates);
    noise->rows = calloc(in_span, sizeof *noise->rows);
    return noise->all_words && noise->all_rates && noise->rows;
}

void w2v_noise_free(w2v_noise *noise)
{
    free(noise->all_words);
    free(noise->all_rates);
    free(noise->rows);
}

/* Reorder numbers within each group of W2V_MIXED_DRAWS. Both steps can be undone, so no number is lost. */
static uint64_t mixed(uint64_t number)
{
    const uint64_t in_group = number * W2V_GOLDEN_STEP % W2V_MIXED_DRAWS;
    return number - number % W2V_MIXED_DRAWS + (in_group ^ in_group >> 7);
}

/* Independent draws would leave a rare word with far too few turns as a negative, or far too many, and sharing
 * multiplies that noise. Steps of the golden ratio around the table spread each word's turns evenly instead.
 *
 * In their own order, those steps always draw a word with the same others, which harms shared negatives. So these take
 * them in a mixed order. A corpus that is too short for sharing gains more from the even spacing. */
static void draw(w2v_noise *noise, const w2v_model *model, uint64_t seed, uint64_t first, size_t count)
{
    const w2v_unigram_bucket *unigram = model->unigram;
    const uint32_t words = model->words;
    const float *rates = model->output_rates;
    const bool is_shared = model->sharing > 1;
    uint32_t *drawn = noise->all_words;
    w2v_prefetch_table(unigram, words * sizeof *unigram, count);
    for (size_t i = 0; i < count; i++)
        drawn[i] = w2v_unigram_at(unigram, words, seed + (is_shared ? mixed(first + i) : first + i) * W2V_GOLDEN_STEP);
    w2v_prefetch_table(rates, words * sizeof *rates, count);
    for (size_t i = 0; i < count; i++)
        noise->all_rates[i] = w2v_rate(rates, drawn[i]);
}

void w2v_noise_draw(w2v_noise *noise, const w2v_model *model, uint64_t seed, uint64_t position, uint32_t window,
                    uint32_t windows)
{
    const size_t span = window / W2V_SPAN_WINDOWS % noise->spans, in_span = (size_t)noise->sets * model->negative;
    if (span == 0) {
        const uint64_t earlier_sets = (position + window) / (W2V_SPAN_WINDOWS / noise->sets);
        const size_t sets_left =
            windows / W2V_SPAN_WINDOWS * noise->sets + W2V_MIN(windows % W2V_SPAN_WINDOWS, noise->sets);
        draw(noise, model, seed, earlier_sets * model->negative,
             W2V_MIN(sets_left * model->negative, noise->spans * in_span));
    }
    noise->drawn = W2V_MIN(noise->sets, windows);
    noise->words = noise->all_words + span * in_span;
    noise->rates = noise->all_rates + span * in_span;
}

void w2v_noise_find_rows(w2v_noise *noise, const w2v_model *model, w2v_replica *output)
{
    const uint32_t uses = W2V_SPAN_WINDOWS / noise->sets;
    for (uint32_t i = 0; i < noise->drawn * model->negative; i++) {
        noise->rows[i] = w2v_replica_use(output, noise->words[i], uses);
        w2v_touch_pages(noise->rows[i], model->size);
    }
}
