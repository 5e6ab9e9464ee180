#include "plan.h"

#include <string.h>

#include "base/bitset.h"
#include "bursts.h"
#include "pairing.h"

bool w2v_plan_init(w2v_plan *plan, const w2v_model *model, uint32_t windows)
{
    size_t most = w2v_most_outputs(model);
    windows = windows ? W2V_MIN(windows, W2V_SPAN_WINDOWS) : W2V_SPAN_WINDOWS;
    *plan = (w2v_plan){.most_windows = (uint32_t)W2V_MIN(W2V_PLAN_OUTPUTS / (most + 1) + 1, windows)};
    /* The kernel loads a whole vector of labels and rates even for the last output, so spare ones follow it. */
    size_t capacity = plan->most_windows * most + W2V_TILE_LANES;
    plan->outputs = calloc(capacity, sizeof *plan->outputs);
    plan->labels = calloc(capacity, sizeof *plan->labels);
    plan->output_rates = calloc(capacity, sizeof *plan->output_rates);
    plan->in_pairs = w2v_pairs_pay(model, windows);
    return plan->outputs && plan->labels && plan->output_rates && w2v_noise_init(&plan->noise, model);
}

void w2v_plan_free(w2v_plan *plan)
{
    free(plan->kept);
    free(plan->inputs);
    free(plan->input_rates);
    free(plan->outputs);
    free(plan->output_rates);
    free(plan->labels);
    w2v_tags_free(&plan->tags);
    w2v_noise_free(&plan->noise);
}

/* Keep those of the tokens [from, to) that survive subsampling. Returns the total number of kept words so far. */
static uint32_t subsample(w2v_plan *plan, const w2v_model *model, uint32_t from, uint32_t to, uint32_t *sentences)
{
    const w2v_block block = plan->block;
    const uint32_t words = model->words, *keep = model->keep;
    w2v_kept *kept = plan->kept;
    uint32_t count = plan->kept_count, sentence = *sentences;
    w2v_prefetch_table(keep, words * sizeof *keep, to - from);
    for (uint32_t offset = from; offset < to; offset++) {
        uint32_t word = w2v_id_of(block.tokens[offset]);
        uint32_t draw = (uint32_t)w2v_random(block.seed, block.position + offset);
        kept[count] = (w2v_kept){.word = word, .offset = offset, .sentence = sentence};
        count += (word < words) & (draw <= keep[W2V_MIN(word, words - 1)]);
        sentence += block.tokens[offset] & W2V_ENDS_SENTENCE;
    }
    *sentences = sentence;
    return plan->kept_count = count;
}

/* The rates are looked up for a whole block at once, because training would push their tables out of the cache. */
static void find_rates(w2v_plan *plan, const w2v_model *model)
{
    const float *input_rates = model->input_rates, *output_rates = model->output_rates;
    w2v_prefetch_table(input_rates, model->words * sizeof *input_rates, plan->kept_count);
    w2v_prefetch_table(output_rates, model->words * sizeof *output_rates, plan->kept_count);
    for (uint32_t i = 0; i < plan->kept_count; i++) {
        plan->input_rates[i] = w2v_rate(input_rates, plan->kept[i].word);
        plan->kept[i].output_rate = w2v_rate(output_rates, plan->kept[i].word);
    }
}

/* Whether the rows have rates from their counts. Input rates alone are the user's locks, which hold as given. */
static bool has_own_rates(const w2v_model *model) { return model->output_rates || model->node_rates; }

bool w2v_plan_load(w2v_plan *plan, const w2v_model *model, const w2v_weights *weights, const w2v_block *block)
{
    void *grown;
    plan->next = plan->last = plan->kept_count = plan->sentence_end = plan->planned = 0;
    plan->is_calmed = false;
    if (!(grown = w2v_reserve(plan->kept, &plan->kept_capacity, block->count, sizeof *plan->kept)))
        return false;
    plan->kept = grown;
    if (!(grown = w2v_reserve(plan->inputs, &plan->inputs_capacity, block->count, sizeof *plan->inputs)))
        return false;
    plan->inputs = grown;
    if (!(grown = w2v_reserve(plan->input_rates, &plan->rates_capacity, block->count, sizeof *plan->input_rates)))
        return false;
    plan->input_rates = grown;

    if (model->tags && !w2v_tags_load(&plan->tags, model, block->tokens, block->count))
        return false;

    plan->block = *block;
    uint32_t sentences = 0;
    plan->next = subsample(plan, model, 0, block->first, &sentences);
    plan->last = subsample(plan, model, block->first, block->end, &sentences);
    subsample(plan, model, block->end, block->count, &sentences);
    w2v_plan_find_inputs(plan, model, weights);
    find_rates(plan, model);
    if (has_own_rates(model))
        w2v_find_bursts(plan->kept, plan->input_rates, plan->kept_count);
    return true;
}

/* The kernel prefetches the rows in the list of inputs. So where words take no part, it lists their tags instead. */
static void list_tags_as_inputs(w2v_plan *plan, const w2v_model *model)
{
    for (uint32_t i = 0; i < plan->kept_count; i++) {
        const uint32_t first = plan->tags.starts[plan->kept[i].sentence];
        plan->inputs[i] = first < plan->tags.count ? plan->tags.rows[first] : model->tags;
    }
}

void w2v_plan_find_inputs(w2v_plan *plan, const w2v_model *model, const w2v_weights *weights)
{
    w2v_tags_find_rows(&plan->tags, &weights->tags);
    if (model->tags && !w2v_has_context(model)) {
        list_tags_as_inputs(plan, model);
        return;
    }
    const w2v_replica input = weights->input;
    for (uint32_t i = 0; i < plan->kept_count; i++)
        plan->inputs[i] = w2v_replica_row(&input, plan->kept[i].word);
}

static void find_sentence(w2v_plan *plan, uint32_t center)
{
    uint32_t sentence = plan->kept[center].sentence, first = center, end = center + 1;
    while (first > 0 && plan->kept[first - 1].sentence == sentence)
        first--;
    while (end < plan->kept_count && plan->kept[end].sentence == sentence)
        end++;
    plan->sentence_first = first;
    plan->sentence_end = end;
}

/* Draw the negatives for the span that starts at the block's window number `window`. At most `windows` are left. */
static void draw_noise(w2v_plan *plan, const w2v_model *model, uint32_t window, uint32_t windows)
{
    w2v_noise_draw(&plan->noise, model, ~plan->block.seed, plan->block.position + plan->block.first, window, windows);
}

/* Have the memory pages of each center's rows looked up. The other rows are frequent, or have been touched already. */
static void touch_rare_rows(const w2v_plan *plan, const w2v_model *model)
{
    for (const w2v_window *window = plan->windows; window < plan->windows + plan->window_count; window++) {
        W2V_PREFETCH(plan->input_rates + window->center);
        w2v_touch_pages(plan->inputs[window->center], model->size);
        if (window->outputs) /* the center's own row, or the end of its path */
            w2v_touch_pages(plan->outputs[window->first_output + (model->nodes ? window->outputs - 1 : 0)],
                            model->size);
    }
}

/* Prefetch the centers' Huffman paths. In a loop that does nothing else, the cache misses overlap. */
static void prefetch_paths(const w2v_plan *plan, const w2v_model *model, uint32_t end)
{
    for (uint32_t center = plan->next; center < end; center++) {
        const int64_t *bounds = model->path_starts + plan->kept[center].word;
        W2V_PREFETCH(model->points + bounds[0]);
        W2V_PREFETCH(model->points + bounds[1]);
        W2V_PREFETCH(model->codes + bounds[0]);
    }
}

/* Add a word's path to the set `nodes`, from the leaf up. If a node is in the set already, so are its ancestors. */
static void survey_path(const w2v_model *model, uint32_t word, uint64_t *nodes)
{
    for (int64_t at = model->path_starts[word + 1];
         at-- > model->path_starts[word] && !w2v_has(nodes, model->points[at]);)
        w2v_include(nodes, model->points[at]);
}

void w2v_plan_survey(w2v_plan *plan, const w2v_model *model, const w2v_weights *weights)
{
    uint64_t *output = weights->output.used;
    const uint32_t end = plan->last + W2V_MIN(model->right, plan->kept_count - plan->last);
    for (uint32_t i = plan->next - W2V_MIN(model->left, plan->next); i < end && w2v_has_context(model); i++)
        w2v_include(weights->input.used, plan->kept[i].word);
    for (uint32_t i = 0; i < plan->tags.count; i++)
        w2v_include(weights->tags.used, plan->tags.ids[i]);
    for (uint32_t center = plan->next; center < plan->last; center++) {
        if (model->nodes)
            survey_path(model, plan->kept[center].word, weights->nodes.used);
        if (model->output)
            w2v_include(output, plan->kept[center].word);
    }
    for (uint32_t window = 0; model->unigram && window < plan->last - plan->next; window += W2V_SPAN_WINDOWS) {
        draw_noise(plan, model, window, plan->last - plan->next - window);
        for (uint32_t i = 0; i < plan->noise.drawn * model->negative; i++)
            w2v_include(output, plan->noise.words[i]);
    }
    for (uint32_t word = 0; model->full_softmax && word < model->words; word++)
        w2v_include(output, word);
}

/* The free places in a plan's three lists of outputs. */
typedef struct {
    float **rows;
    float *labels, *rates;
} output_list;

W2V_INLINE output_list list_from(const w2v_plan *plan, uint32_t place)
{
    return (output_list){plan->outputs + place, plan->labels + place, plan->output_rates + place};
}

W2V_INLINE bool is_among(uint32_t word, const uint32_t *words, uint32_t count)
{
    bool found = false;
    for (uint32_t i = 0; i < count; i++)
        found |= words[i] == word;
    return found;
}

/* The objectives. Each lists the rows that `word` is scored against, and returns their number. */

W2V_INLINE uint32_t huffman_outputs(const w2v_model *model, w2v_replica *nodes, uint32_t word, bool counted,
                                    output_list list)
{
    int64_t start = model->path_starts[word];
    uint32_t length = (uint32_t)(model->path_starts[word + 1] - start);
    const uint32_t *points = model->points + start;
    const uint8_t *codes = model->codes + start;
    for (uint32_t i = 0; i < length; i++) {
        list.rows[i] = w2v_replica_row(nodes, points[i]);
        list.labels[i] = (float)(1 - codes[i]);
        list.rates[i] = w2v_rate(model->node_rates, points[i]);
    }
    for (uint32_t i = 0; counted && i < length; i++)
        w2v_replica_use(nodes, points[i], W2V_COUNTED_PATHS);
    return length;
}

W2V_INLINE uint32_t sampled_outputs(const w2v_model *model, w2v_replica *output, w2v_kept center,
                                    const w2v_noise *noise, size_t first, output_list list)
{
    const uint32_t word = center.word;
    const uint32_t *words = noise->words + first;
    float *const *rows = noise->rows + first;
    const float *rates = noise->rates + first;
    list.rows[0] = w2v_replica_use(output, word, 1);
    list.labels[0] = 1;
    list.rates[0] = center.output_rate;
    if (model->negative == W2V_USUAL_NEGATIVES && !is_among(word, words, W2V_USUAL_NEGATIVES)) {
        /* The loop below would do the same, but these few wide moves save a fiftieth of CBOW's time. */
        memcpy(list.rows + 1, rows, W2V_USUAL_NEGATIVES * sizeof *rows);
        memcpy(list.rates + 1, rates, W2V_USUAL_NEGATIVES * sizeof *rates);
        memset(list.labels + 1, 0, W2V_USUAL_NEGATIVES * sizeof *list.labels);
        return 1 + W2V_USUAL_NEGATIVES;
    }
    uint32_t count = 1;
    for (uint32_t i = 0; i < model->negative; i++) {
        if (words[i] == word) /* As in word2vec.c, the center is never its own negative. */
            continue;
        list.rows[count] = rows[i];
        list.labels[count] = 0;
        list.rates[count++] = rates[i];
    }
    return count;
}

W2V_INLINE uint32_t softmax_outputs(const w2v_model *model, w2v_replica *output, output_list list)
{
    for (uint32_t i = 0; i < model->words; i++) {
        list.rows[i] = w2v_replica_use(output, i, 1);
        list.rates[i] = w2v_rate(model->output_rates, i);
    }
    return model->words;
}

/* List up to `room` more windows, in the text's order. */
static void find_windows(w2v_plan *plan, const w2v_model *shared_model, w2v_weights weights, uint32_t room,
                         uint64_t most_work)
{
    /* These are local copies, so the compiler knows that the stores below cannot change them. */
    const w2v_model model = *shared_model;
    const w2v_block block = plan->block;

    uint32_t count = 0, outputs = 0, center = plan->next;
    uint64_t work = 0, scores = 0;
    for (; center < plan->last && count < room && work < most_work; center++) {
        if (center >= plan->sentence_end)
            find_sentence(plan, center);
        uint32_t word = plan->kept[center].word;
        uint64_t position = block.position + plan->kept[center].offset;
        uint64_t bits = w2v_random(~block.seed, position);
        uint32_t left = w2v_reach(&model, model.left, bits), right = w2v_reach(&model, model.right, bits);
        left = W2V_MIN(left, center - plan->sentence_first);
        right = W2V_MIN(right, plan->sentence_end - 1 - center);
        w2v_replica_use(&weights.input, word, 1);
        const uint32_t inputs = left + right + (model.tags ? w2v_tags_in(&plan->tags, plan->kept[center].sentence) : 0);
        if (inputs == 0)
            continue;

        uint32_t first = outputs;
        const bool counted = center % W2V_COUNTED_PATHS == 0;
        if (model.nodes)
            outputs += huffman_outputs(&model, &weights.nodes, word, counted, list_from(plan, outputs));
        if (model.full_softmax)
            outputs += softmax_outputs(&model, &weights.output, list_from(plan, outputs));
        else if (model.output) {
            const size_t set = w2v_noise_set(&plan->noise, plan->planned + count) * model.negative;
            outputs += sampled_outputs(&model, &weights.output, plan->kept[center], &plan->noise, set,
                                       list_from(plan, outputs));
        }
        float alpha = (float)(block.alpha - block.decay * (double)(int64_t)W2V_MIN(position, block.last_position));
        plan->windows[count++] =
            (w2v_window){center - left, center,           center + right + 1, first,          outputs - first,
                         alpha,         W2V_BATCH_INPUTS, W2V_BATCH_OUTPUTS,  .paired = false};
        w2v_calm_burst(&plan->windows[count - 1], plan->kept, plan->output_rates + first);
        scores += (uint64_t)(model.skip_gram ? inputs : 1) * (outputs - first);
        work += model.skip_gram ? (uint64_t)inputs * (outputs - first) : inputs + outputs - first;
    }
    plan->next = center;
    plan->window_count = count;
    plan->work = work;
    plan->scores = scores;
    if (plan->is_calmed)
        w2v_hold_rates(plan->output_rates, outputs);
    plan->alpha = count ? plan->windows[count - 1].alpha : plan->alpha;
    /* Empty windows follow the real ones, so that the kernel can look ahead without checking for the end. */
    for (uint32_t i = 0; i < W2V_PLAN_LOOKAHEAD; i++)
        plan->windows[count + i] = (w2v_window){.center = center - 1, .first_output = outputs};
}

void w2v_plan_judge(w2v_plan *plan, const w2v_model *model, double loss)
{
    if (plan->is_calmed || !has_own_rates(model) || loss <= W2V_MOST_BOLD_LOSS * (double)plan->scores)
        return;
    plan->is_calmed = true;
    w2v_hold_rates(plan->input_rates, plan->kept_count);
}

void w2v_plan_windows(w2v_plan *plan, const w2v_model *model, w2v_weights *weights, uint64_t most_work)
{
    const uint32_t in_span = plan->planned % W2V_SPAN_WINDOWS;
    const uint32_t room = W2V_MIN(plan->most_windows, W2V_SPAN_WINDOWS - in_span);
    if (model->nodes)
        prefetch_paths(plan, model, W2V_MIN(plan->last, plan->next + room));
    if (model->unigram && in_span == 0) {
        draw_noise(plan, model, plan->planned, plan->last - plan->next);
        w2v_noise_find_rows(&plan->noise, model, &weights->output);
        w2v_batches_note_noise(&plan->batches, &plan->noise, model->negative);
    }
    find_windows(plan, model, *weights, room, most_work);
    touch_rare_rows(plan, model);
    if (plan->window_count)
        w2v_batches_limit(&plan->batches, plan->windows, plan->window_count, plan->planned, plan->kept, &plan->noise,
                          model);
    if (plan->in_pairs)
        w2v_pair_windows(plan->windows, plan->window_count, &plan->noise, plan->planned, model);
    plan->planned += plan->window_count;
    if (model->tags && !w2v_has_context(model) && !model->full_softmax)
        plan->uncounted = w2v_tags_join_windows(&plan->tags, plan->windows, &plan->window_count, plan->kept);
}
