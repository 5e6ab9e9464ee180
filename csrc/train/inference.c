#include "inference.h"

#include <string.h>

#include "plan.h"

/* A document's progress through its epochs. */
typedef struct {
    w2v_lesson lesson; /* its latest window */
    const uint32_t *words;
    uint32_t count, epoch;
    float rate;

    /* These describe the current epoch. */
    uint32_t *kept; /* the words that survived subsampling */
    float **inputs; /* their input rows, in PV-DM */
    uint32_t kept_count, next;
    float alpha, decay; /* the tag's learning rate at the first kept word, and its fall at each */
} reader;

typedef struct {
    const w2v_model *model;
    w2v_inference how;
    w2v_sigmoid_table sigmoid;
    reader readers[W2V_INFERRED_TOGETHER];
    w2v_lessons planned;
    w2v_scratch rows;    /* each reader's tag and hidden row */
    uint32_t *negatives; /* the set of an even window, and then that of an odd one */
} group;

static float *row_of(float *matrix, const w2v_model *model, uint32_t row) { return matrix + (size_t)row * model->size; }

/* Start `row` as training starts a tag's, within 1 / size of zero. Other words give another start. */
static void start_row(float *row, uint32_t size, uint64_t seed, const uint32_t *words, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        seed = w2v_random(seed, words[i]);
    for (uint32_t i = 0; i < size; i++)
        row[i] = (float)(int32_t)(w2v_random(seed, i) >> 32) / 2147483648.0f / (float)size;
}

static void start_epoch(reader *document, const w2v_model *model, const w2v_inference *how)
{
    const uint32_t count = document->count, *words = document->words, *keep = model->keep;
    const uint64_t position = (uint64_t)document->epoch * count;
    uint32_t *kept = document->kept, kept_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        kept[kept_count] = words[i];
        kept_count += (uint32_t)w2v_random(how->seed, position + i) <= keep[words[i]];
    }
    for (uint32_t i = 0; i < kept_count && !model->skip_gram; i++)
        document->inputs[i] = row_of(model->input, model, kept[i]);
    const double fall = (how->alpha - how->last_alpha) / how->epochs;
    document->alpha = (float)(document->rate * (how->alpha - fall * document->epoch++));
    document->decay = (float)(document->rate * fall / W2V_MAX(kept_count, 1));
    document->kept_count = kept_count;
    document->next = 0;
}

/* List PV-DM's inputs. The tag takes the place of the center, until the next window puts that word's row back. */
static void list_inputs(reader *document, const w2v_model *model, uint32_t center, uint64_t bits)
{
    w2v_lesson *lesson = &document->lesson;
    const uint32_t last = document->kept_count - 1;
    const uint32_t left = W2V_MIN(w2v_reach(model, model->left, bits), center);
    const uint32_t right = W2V_MIN(w2v_reach(model, model->right, bits), last - center);
    if (center > 0)
        document->inputs[center - 1] = row_of(model->input, model, document->kept[center - 1]);
    document->inputs[center] = lesson->tag;
    lesson->inputs = document->inputs + center - left;
    lesson->input_count = left + 1 + right;
    /* As in training, the tag takes the whole gradient of a mean, and its share of that of a sum. */
    const float fraction = 1 / (float)lesson->input_count;
    lesson->scale = model->cbow_mean ? fraction : 1;
    lesson->alpha *= model->cbow_mean ? 1 : fraction;
}

static void list_outputs(w2v_lesson *lesson, const w2v_model *model, const uint32_t *negatives)
{
    const uint32_t word = lesson->word, negative = model->negative;
    const size_t size = model->size;
    float **rows = lesson->outputs, *labels = lesson->labels, *output = model->output;
    uint32_t count = 0;
    if (model->nodes) {
        for (int64_t at = model->path_starts[word]; at < model->path_starts[word + 1]; at++, count++) {
            rows[count] = row_of(model->nodes, model, model->points[at]);
            labels[count] = (float)(1 - model->codes[at]);
        }
    }
    if (model->full_softmax) {
        for (; count < model->words; count++)
            rows[count] = output + count * size;
    } else if (output) {
        rows[count] = output + word * size;
        labels[count++] = 1;
        for (uint32_t i = 0; i < negative; i++) {
            if (negatives[i] == word) /* the center is never its own negative */
                continue;
            rows[count] = output + negatives[i] * size;
            labels[count++] = 0;
        }
    }
    lesson->output_count = count;
}

/* Plan a document's next window, if it has one. Its reach comes from the random `bits`. */
static void plan_lesson(reader *document, group *all, const uint32_t *negatives, uint64_t bits)
{
    const w2v_model *model = all->model;
    while (document->next == document->kept_count) {
        if (document->epoch == all->how.epochs)
            return;
        start_epoch(document, model, &all->how);
    }
    const uint32_t center = document->next++;
    document->lesson.word = document->kept[center];
    document->lesson.alpha = document->alpha - document->decay * (float)center;
    if (!model->skip_gram)
        list_inputs(document, model, center, bits);
    list_outputs(&document->lesson, model, negatives);

    w2v_lessons *planned = &all->planned;
    planned->lessons[planned->count++] = &document->lesson;
    if (!model->skip_gram && center + model->right + 1 < document->kept_count)
        planned->ahead[planned->ahead_count++] = document->inputs[center + model->right + 1];
    if (model->output && center + 1 < document->kept_count)
        planned->ahead[planned->ahead_count++] = row_of(model->output, model, document->kept[center + 1]);
}

static uint32_t *negatives_of(const group *all, uint64_t window)
{
    return all->negatives + window % 2 * all->model->negative;
}

/* Draw the negatives of each document's n-th `window`. The steps are those that noise.c explains. */
static void draw_negatives(group *all, uint64_t window)
{
    const w2v_model *model = all->model;
    uint32_t *drawn = negatives_of(all, window);
    uint64_t place = ~all->how.seed + window * model->negative * W2V_GOLDEN_STEP;
    const uint32_t count = model->unigram ? model->negative : 0;
    for (uint32_t i = 0; i < count; i++, place += W2V_GOLDEN_STEP) {
        drawn[i] = w2v_unigram_at(model->unigram, model->words, place);
        all->planned.ahead[i] = row_of(model->output, model, drawn[i]);
    }
    all->planned.ahead_count = count;
}

/* Take the first `count` readers through all their epochs. */
static void read_together(group *all, uint32_t count)
{
    draw_negatives(all, 0);
    for (uint64_t window = 0;; window++) {
        const uint64_t bits = w2v_random(~all->how.seed, window);
        draw_negatives(all, window + 1);
        all->planned.count = 0;
        for (reader *document = all->readers; document < all->readers + count; document++)
            plan_lesson(document, all, negatives_of(all, window), bits);
        if (all->planned.count == 0)
            return;
        all->how.teach(all->model, &all->sigmoid, &all->planned);
    }
}

/* Give the reader that has this `number` a new document. Returns false if memory ran out. */
static bool open_document(group *all, size_t number, const uint32_t *words, uint32_t count, float rate)
{
    const w2v_model *model = all->model;
    const size_t outputs = w2v_most_outputs(model) + W2V_TILE_LANES;
    float *tag = w2v_scratch_row(&all->rows, 2 * number);
    start_row(tag, model->size, all->how.seed, words, count);
    const w2v_lesson lesson = {
        .tag = tag,
        .hidden = model->skip_gram ? tag : tag + all->rows.stride,
        .outputs = malloc(outputs * sizeof *lesson.outputs),
        .labels = calloc(outputs, sizeof *lesson.labels),
        .steps = malloc(outputs * sizeof *lesson.steps),
    };
    reader *document = all->readers + number;
    *document = (reader){.lesson = lesson, .words = words, .count = count, .rate = rate};
    document->kept = malloc(count * sizeof *document->kept);
    document->inputs = malloc(count * sizeof *document->inputs);
    return lesson.outputs && lesson.labels && lesson.steps && document->kept && document->inputs;
}

static void close_document(reader *document, float *vector, size_t size)
{
    memcpy(vector, document->lesson.tag, size * sizeof *vector);
    free(document->lesson.outputs);
    free(document->lesson.labels);
    free(document->lesson.steps);
    free(document->kept);
    free(document->inputs);
}

bool w2v_infer(const w2v_model *model, const w2v_inference *how, const uint32_t *words, const int64_t *offsets,
               const uint32_t *order, uint32_t count)
{
    group all = {.model = model, .how = *how, .negatives = calloc(2 * (size_t)model->negative + 1, sizeof(uint32_t))};
    w2v_sigmoid_init(&all.sigmoid);
    all.planned.ahead = calloc((size_t)model->negative + 2 * W2V_INFERRED_TOGETHER, sizeof *all.planned.ahead);
    bool ok = all.negatives && all.planned.ahead && w2v_scratch_init(&all.rows, 2 * W2V_INFERRED_TOGETHER, model->size);
    for (uint32_t first = 0; ok && first < count; first += W2V_INFERRED_TOGETHER) {
        const uint32_t *tags = order + first, together = W2V_MIN(count - first, W2V_INFERRED_TOGETHER);
        for (uint32_t i = 0; i < together; i++) {
            const int64_t *bounds = offsets + tags[i];
            ok &= open_document(&all, i, words + bounds[0], (uint32_t)(bounds[1] - bounds[0]),
                                w2v_rate(model->tag_rates, tags[i]));
        }
        if (ok)
            read_together(&all, together);
        for (uint32_t i = 0; i < together; i++)
            close_document(all.readers + i, row_of(model->tags, model, tags[i]), model->size);
    }
    free(all.negatives);
    free(all.planned.ahead);
    free(all.rows.allocation);
    return ok;
}
