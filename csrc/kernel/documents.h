/* What the kernel does for documents: it adds their tags to each context. */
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

#endif
