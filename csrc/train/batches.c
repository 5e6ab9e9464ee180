#include "batches.h"

/* How many steps at the rate `alpha` fit in a budget. It is at least one. */
static uint32_t steps_within(float budget, float alpha)
{
    return alpha * UINT16_MAX <= budget ? UINT16_MAX : (uint32_t)W2V_MAX(budget / alpha, 1);
}

static uint32_t *tally_of(w2v_batches *batches, uint32_t word) { return &batches->tally[word % W2V_TALLY_SLOTS]; }

void w2v_batches_note_noise(w2v_batches *batches, const w2v_noise *noise, uint32_t negative)
{
    batches->most_set_repeats = 1;
    for (uint32_t set = 0; set < noise->drawn; set++) {
        const uint32_t *words = noise->words + (size_t)set * negative;
        uint32_t most = 1;
        for (uint32_t i = 0; i < negative; i++) {
            if (i >= W2V_BATCH_OUTPUTS)
                --*tally_of(batches, words[i - W2V_BATCH_OUTPUTS]);
            const uint32_t times = ++*tally_of(batches, words[i]);
            most = W2V_MAX(most, times);
        }
        for (uint32_t i = 0; i < negative; i++)
            *tally_of(batches, words[i]) = 0;
        batches->set_repeats[set] = (uint8_t)most;
        batches->most_set_repeats = (uint8_t)W2V_MAX(batches->most_set_repeats, most);
    }
}

/* An output takes a step for each input of the batch, and takes them all again each time that it is repeated.
 * The inputs count in full even if they are different words, because similar words have much the same row. */
static void limit_for_outputs(w2v_window *window, uint32_t repeats, uint32_t most_steps)
{
    if (repeats > most_steps)
        window->batch_outputs = (uint8_t)most_steps;
    window->batch_inputs = (uint8_t)W2V_MIN(window->batch_inputs, W2V_MAX(most_steps / repeats, 1));
}

/* Limit the steps of an input word that the window holds several times. `twins` measures such repeats: it is the
 * number of ways to pick two places in the window that hold the same word. */
static void limit_for_inputs(w2v_window *window, uint64_t twins, uint32_t most_steps, bool skip_gram)
{
    if (skip_gram) {
        /* An input takes a step for each output, and takes them all again each time that it is repeated. */
        const uint32_t outputs = W2V_MIN(window->outputs, window->batch_outputs);
        if (outputs * window->batch_inputs <= most_steps)
            return;
        const uint32_t most_repeats = W2V_MAX(most_steps / outputs, 1);
        if (twins >= most_repeats * (most_repeats + 1) / 2)
            window->batch_inputs = (uint8_t)W2V_MIN(window->batch_inputs, most_repeats);
    } else {
        /* A mean moves by as many steps as its average word has places in it. It cannot be split into batches, so
         * the rate is lowered instead. A batch of one input keeps the window out of a pair. */
        const uint64_t places = window->end - window->first, steps = W2V_MIN(1 + 2 * twins / places, places - 1);
        if (steps > most_steps)
            window->alpha *= (float)most_steps / (float)steps;
        if (2 * steps > most_steps)
            window->batch_inputs = 1;
    }
}

/* Count each window's twins, and limit it. The tally slides from one window to the next, and because neighbours
 * overlap, that costs little more than one word for each window. */
static void limit_for_repeated_inputs(w2v_batches *batches, w2v_window *windows, uint32_t count, const w2v_kept *kept,
                                      uint32_t most_steps, bool skip_gram)
{
    uint32_t first = windows->first, end = first;
    uint64_t twins = 0;
    for (w2v_window *window = windows; window < windows + count; window++) {
        while (end < window->end)
            twins += (*tally_of(batches, kept[end++].word))++;
        while (first > window->first)
            twins += (*tally_of(batches, kept[--first].word))++;
        while (end > window->end)
            twins -= --*tally_of(batches, kept[--end].word);
        while (first < window->first)
            twins -= --*tally_of(batches, kept[first++].word);
        limit_for_inputs(window, twins, most_steps, skip_gram);
    }
    while (first < end)
        *tally_of(batches, kept[first++].word) = 0;
}

/* Whether some word occurs more than `most` times within `reach` consecutive places of [first, end). */
static bool is_crowded(w2v_batches *batches, const w2v_kept *kept, uint32_t first, uint32_t end, uint32_t reach,
                       uint32_t most)
{
    bool crowded = false;
    for (uint32_t at = first; at < end; at++) {
        if (at - first >= reach)
            --*tally_of(batches, kept[at - reach].word);
        crowded |= ++*tally_of(batches, kept[at].word) > most;
    }
    for (uint32_t at = end - W2V_MIN(reach, end - first); at < end; at++)
        *tally_of(batches, kept[at].word) = 0;
    return crowded;
}

void w2v_batches_limit(w2v_batches *batches, w2v_window *windows, uint32_t count, uint32_t planned,
                       const w2v_kept *kept, const w2v_noise *noise, const w2v_model *model)
{
    const float alpha = W2V_MAX(windows[0].alpha, windows[count - 1].alpha);
    const uint32_t output_steps = steps_within(W2V_OUTPUT_BUDGET, alpha), context = model->left + model->right;
    const uint32_t inputs = model->skip_gram ? W2V_MIN(context, W2V_BATCH_INPUTS) : 2; /* CBOW trains in pairs */
    const uint32_t with_tags = model->tags && model->skip_gram ? W2V_BATCH_INPUTS : inputs;
    if (with_tags * W2V_MAX(batches->most_set_repeats, 1) > output_steps)
        for (uint32_t i = 0; i < count; i++)
            limit_for_outputs(windows + i, W2V_MAX(batches->set_repeats[w2v_noise_set(noise, planned + i)], 1),
                              output_steps);

    /* With the usual settings, even a context of one word repeated stays within the budget, and nothing is counted. */
    const uint32_t input_steps = steps_within(model->skip_gram ? W2V_INPUT_BUDGET : W2V_MEAN_BUDGET, alpha);
    const uint32_t outputs = (uint32_t)W2V_MIN(w2v_most_outputs(model), W2V_BATCH_OUTPUTS);
    const uint32_t most_repeats = model->skip_gram ? W2V_MAX(input_steps / W2V_MAX(outputs, 1), 1) : input_steps;
    const uint32_t reach = model->skip_gram ? inputs : context;
    if (reach <= most_repeats || !(model->skip_gram || model->cbow_mean))
        return;
    uint32_t first = windows->first, end = windows->end;
    for (uint32_t i = 1; i < count; i++) {
        first = W2V_MIN(first, windows[i].first);
        end = W2V_MAX(end, windows[i].end);
    }
    if (is_crowded(batches, kept, first, end, context + 1, most_repeats))
        limit_for_repeated_inputs(batches, windows, count, kept, input_steps, model->skip_gram);
}
