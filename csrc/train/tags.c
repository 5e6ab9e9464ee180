#include "tags.h"

/* Make room for `needed` items in the list `field`, whose capacity has this `number`, or else return false. */
#define RESERVE(field, number, needed)                                                                   \
    do {                                                                                                 \
        void *grown = w2v_reserve(tags->field, tags->capacities + (number), needed, sizeof *tags->field); \
        if (!grown)                                                                                      \
            return false;                                                                                \
        tags->field = grown;                                                                             \
    } while (0)

bool w2v_tags_load(w2v_tags *tags, const w2v_model *model, const w2v_token *tokens, uint32_t count)
{
    RESERVE(starts, 0, (size_t)count + 2);
    RESERVE(ids, 1, (size_t)count + 1);
    uint32_t *starts = tags->starts, *ids = tags->ids, listed = 0, sentence = 0;
    const uint32_t tag_count = model->tag_count;
    starts[0] = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t tag = w2v_id_of(tokens[i]) - W2V_FIRST_TAG;
        ids[listed] = tag;
        listed += tag < tag_count;
        starts[sentence + 1] = listed;
        sentence += tokens[i] & W2V_ENDS_SENTENCE;
    }
    tags->count = listed;
    tags->room = W2V_MIN((size_t)model->left + model->right + listed, count) + 1;
    RESERVE(rows, 2, (size_t)listed + 1);
    RESERVE(rates, 3, (size_t)listed + 1);
    RESERVE(joined_rows, 4, 2 * tags->room);
    RESERVE(joined_rates, 5, 2 * tags->room);
    for (uint32_t i = 0; i < listed; i++)
        tags->rates[i] = w2v_rate(model->tag_rates, ids[i]);
    return true;
}

void w2v_tags_free(w2v_tags *tags)
{
    free(tags->starts);
    free(tags->ids);
    free(tags->rows);
    free(tags->rates);
    free(tags->joined_rows);
    free(tags->joined_rates);
}

void w2v_tags_find_rows(w2v_tags *tags, const w2v_replica *replica)
{
    for (uint32_t i = 0; i < tags->count; i++)
        tags->rows[i] = w2v_replica_row(replica, tags->ids[i]);
}

uint32_t w2v_tags_join_windows(const w2v_tags *tags, w2v_window *windows, uint32_t *count, const w2v_kept *kept)
{
    uint32_t joined = 0, uncounted = 0;
    for (uint32_t i = 0; i < *count;) {
        w2v_window window = windows[i++];
        const w2v_kept center = kept[window.center];
        /* Several tags all move each output, and may have any rates, so their windows stay as they are. */
        const bool alone = w2v_tags_in(tags, center.sentence) == 1;
        const float step = window.alpha * W2V_MAX(tags->rates[tags->starts[center.sentence]], 1);
        for (float steps = 2 * step; alone && i < *count && steps <= W2V_TAG_BUDGET; steps += step, i++, uncounted++) {
            const w2v_kept next = kept[windows[i].center];
            if (next.sentence != center.sentence || next.word == kept[windows[i - 1].center].word ||
                window.outputs + windows[i].outputs > window.batch_outputs)
                break;
            window.outputs += windows[i].outputs;
        }
        windows[joined++] = window;
    }
    for (uint32_t spare = 0; spare < W2V_PLAN_LOOKAHEAD; spare++)
        windows[joined + spare] = windows[*count + spare];
    *count = joined;
    return uncounted;
}
