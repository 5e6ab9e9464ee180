/* How two copies of a row, which both moved from one base, become one.
 *
 * Adding both changes is right while they are small or unrelated. But a frequent row gets most of
 * the way to its optimum in each copy, and the sum of many such changes overshoots and diverges.
 * So a copy's change is added less the part that the others have made already: its projection on
 * their change, where the two agree, and never more than all of theirs. */
#ifndef W2V_MERGE_H
#define W2V_MERGE_H

#include <stddef.h>

/* `shared` holds the others' changes since `base`, and takes those of `mine`. */
void w2v_merge_row(float *shared, const float *mine, const float *base, size_t size);

#endif
