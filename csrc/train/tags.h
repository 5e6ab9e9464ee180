/* Documents. A document is a sentence that starts with its tags, and each tag has an input row of its own. The tags
 * are not centers, and are never subsampled. They join the context of every window in their document. */
#ifndef W2V_TAGS_H
#define W2V_TAGS_H

#include "replica.h"
#include "text/tokens.h"
#include "window.h"

/* In a token, tag t has the id W2V_FIRST_TAG + t. To everything but this file, that is an unknown word. */
#define W2V_FIRST_TAG 0x40000000u

/* The tags in one block. */
typedef struct {
    uint32_t *starts; /* where each sentence's tags start in the three lists below; one more entry ends the last */
    uint32_t *ids;
    float **rows, *rates;
    uint32_t count;

    /* The kernel lists a window's context and tags together here. Each window of a pair has `room` places. */
    float **joined_rows, *joined_rates;
    size_t room;

    size_t capacities[6];
} w2v_tags;

/* List the tags among `count` tokens. Returns false if memory ran out. */
bool w2v_tags_load(w2v_tags *tags, const w2v_model *model, const w2v_token *tokens, uint32_t count);
void w2v_tags_free(w2v_tags *tags);

/* Look up the rows of the listed tags. */
void w2v_tags_find_rows(w2v_tags *tags, const w2v_replica *replica);

/* Without context words, neighbouring windows of a document have the same inputs, and each would have to wait for the
 * last to move them. So a few at a time become one window with all their outputs. This changes `*count`, and returns
 * how many predictions the kernel will fail to count as a result. */
uint32_t w2v_tags_join_windows(const w2v_tags *tags, w2v_window *windows, uint32_t *count, const w2v_kept *kept);

W2V_INLINE uint32_t w2v_tags_in(const w2v_tags *tags, uint32_t sentence)
{
    return tags->starts[sentence + 1] - tags->starts[sentence];
}

#endif
