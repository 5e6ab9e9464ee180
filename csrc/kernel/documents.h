/* What the kernel does for documents: it adds their tags to each context, and in inference it moves only a tag. */
#ifndef W2V_DOCUMENTS_H
#define W2V_DOCUMENTS_H

#include "update.h"

/* The tags of a window's document. */
W2V_INLINE row_list tags_of(const w2v_plan *plan, const w2v_window *window)
{
    const w2v_tags *tags = &plan->tags;
    const uint32_t sentence = plan->kept[window->center].sentence;
    return part_of((row_list){tags->rows, tags->rates, 0}, tags->starts[sentence], w2v_tags_in(tags, sentence));
}

W2V_NOINLINE void copy_rows(float **to_rows, float *to_rates, float *const *rows, const float *rates, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to_rows[i] = rows[i];
        to_rates[i] = rates[i];
    }
}

/* Context `words` followed by their document's `own` tags. `which` tells the two windows of a pair apart. */
W2V_INLINE row_list joined(const w2v_tags *tags, row_list words, row_list own, size_t which)
{
    float **rows = tags->joined_rows + which * tags->room, *rates = tags->joined_rates + which * tags->room;
    copy_rows(rows, rates, words.rows, words.rates, words.count);
    copy_rows(rows + words.count, rates + words.count, own.rows, own.rates, own.count);
    return (row_list){rows, rates, words.count + own.count};
}

/* Like stream_in, for a row that will only be read. */
W2V_INLINE void read_ahead(const float *from, int registers)
{
    W2V_UNROLLED_FOR (int at = 0; at < registers * LANES; at += W2V_LINE_FLOATS)
        W2V_PREFETCH(from + at);
}

W2V_INLINE void move_tag_band(row_list tag, const float *steps, float *const *outputs, uint32_t count, stream next,
                              size_t at, size_t part, int width)
{
    held_row dx;
    W2V_UNROLLED_FOR (int i = 0; i < width; i++)
        dx[i] = vec_set(0);
    read_ahead(next.input + at, width);
    for (uint32_t n = 0; n < count; n++) {
        read_ahead(next.outputs[n] + at, width);
        const vec g = vec_set(steps[n]);
        const float *output = outputs[n] + at;
        W2V_OPAQUE(output);
        W2V_UNROLLED_FOR (int i = 0; i < width; i++)
            dx[i] = vec_fma(g, load(output + i * LANES, lanes_of(i, width, part)), dx[i]);
    }
    move_inputs(tag, dx, at, part, width);
}

W2V_INLINE void move_tag_bands(row_list tag, const float *steps, float *const *outputs, uint32_t count, stream next,
                               size_t size)
{
    const band last = last_band(size, BAND_REGISTERS);
    for (size_t at = 0; at < last.at; at += BAND_REGISTERS * LANES)
        move_tag_band(tag, steps, outputs, count, next, at, LANES, BAND_REGISTERS);
    WITH_CONSTANT(last.width, BAND_REGISTERS, move_tag_band, tag, steps, outputs, count, next, last.at, last.part);
}

/* Inference's `update`. The batch has one input, and of its receivers only the tag moves. Nothing else is
 * written, so threads share the model's rows in their caches, and those may be mapped read-only. */
W2V_NOINLINE void move_tag(row_list tag, const float *steps, float *const *outputs, uint32_t count, stream next,
                           size_t size)
{
    FOR_SIZE(move_tag_bands(tag, steps, outputs, count, next, size));
}

#endif
