/* The arithmetic of inference (see train/inference.h). It is that of step.h, except that only the tag moves.
 *
 * Each stage is done for all the lessons before the next one starts. They belong to different documents, so the
 * processor can work on one while another waits for a result. The file that includes this must define TEACH. */
#include "step.h"
#include "sum.h"

W2V_INLINE void move_tag_band(const w2v_lesson *lesson, size_t at, size_t part, int width)
{
    float *tag = lesson->tag + at;
    vec x[W2V_SUM_REGISTERS];
    W2V_UNROLLED_FOR (int i = 0; i < width; i++)
        x[i] = vec_load(tag + i * LANES);
    for (uint32_t n = 0; n < lesson->output_count; n++) {
        const vec g = vec_set(lesson->steps[n]);
        const float *output = lesson->outputs[n] + at;
        W2V_OPAQUE(output);
        W2V_UNROLLED_FOR (int i = 0; i < width; i++)
            x[i] = vec_fma(g, load(output + i * LANES, lanes_of(i, width, part)), x[i]);
    }
    W2V_UNROLLED_FOR (int i = 0; i < width; i++)
        vec_store(tag + i * LANES, x[i]);
}

W2V_INLINE void move_tag(const w2v_lesson *lesson, size_t size)
{
    const band last = last_band(size, W2V_SUM_REGISTERS);
    for (size_t at = 0; at < last.at; at += W2V_SUM_REGISTERS * LANES)
        move_tag_band(lesson, at, LANES, W2V_SUM_REGISTERS);
    WITH_CONSTANT(last.width, W2V_SUM_REGISTERS, move_tag_band, lesson, last.at, last.part);
}

W2V_INLINE void score_lesson(const w2v_lesson *lesson, size_t size)
{
    for (uint32_t n = 0; n < lesson->output_count; n += W2V_TILE)
        WITH_CONSTANT(lesson->output_count - n, W2V_TILE, score_tile, lesson->steps + n, 0, &lesson->hidden, 1, size,
                      lesson->outputs + n);
}

/* Turn a lesson's scores into steps, in place. */
W2V_INLINE void find_steps(const w2v_lesson *lesson, const w2v_sigmoid_table *sigmoid)
{
    /* A tile's spare lanes lie over the next tile's scores, so those are loaded first. */
    oct scores = oct_load(lesson->steps);
    for (uint32_t n = 0; n < lesson->output_count; n += W2V_TILE) {
        const oct errors = oct_sub(oct_load(lesson->labels + n), oct_sigmoid(sigmoid, scores, W2V_TILE));
        if (n + W2V_TILE < lesson->output_count)
            scores = oct_load(lesson->steps + n + W2V_TILE);
        oct_store(lesson->steps + n, oct_mul(errors, oct_set(lesson->alpha)));
    }
}

/* Asking for all the rows ahead at once would stall the processor, so each of several `turns` asks for its share. */
W2V_INLINE void prefetch_share(const w2v_lessons *all, size_t turn, size_t turns, size_t size)
{
    for (; turn < all->ahead_count; turn += turns)
        w2v_prefetch_row(all->ahead[turn], size, false);
}

W2V_INLINE void teach(const w2v_model *model, const w2v_sigmoid_table *sigmoid, const w2v_lessons *all, size_t size)
{
    w2v_lesson *const *lessons = all->lessons;
    const size_t count = all->count;
    for (size_t i = 0; i < count && !model->skip_gram; i++)
        sum(lessons[i]->hidden, lessons[i]->inputs, lessons[i]->input_count, lessons[i]->scale, size);
    for (size_t i = 0; i < count; i++) {
        prefetch_share(all, i, 2 * count, size);
        score_lesson(lessons[i], size);
    }
    for (size_t i = 0; i < count; i++) {
        if (model->full_softmax)
            w2v_softmax_steps(lessons[i]->steps, lessons[i]->output_count, lessons[i]->word, lessons[i]->alpha);
        else
            find_steps(lessons[i], sigmoid);
    }
    for (size_t i = 0; i < count; i++) {
        prefetch_share(all, count + i, 2 * count, size);
        move_tag(lessons[i], size);
    }
}

void TEACH(const w2v_model *model, const w2v_sigmoid_table *sigmoid, const w2v_lessons *all)
{
    size_t size = model->size;
    FOR_SIZE(teach(model, sigmoid, all, size));
}
