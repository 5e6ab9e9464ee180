/* How two copies of a row, which both moved from one base, become one.
 *
 * Adding both changes is right while they are small or unrelated. But a frequent row gets most of
 * the way to its optimum in each copy, and the sum of many such changes overshoots and diverges.
 * So a copy's change is added less the part that the others have made already: its projection on
 * their change, where the two agree, and never more than all of theirs.
 *
 * Copies that merely drift the same way agree too, and their changes should add up. Length tells the
 * two apart: along a direction in which a row settles, descent shakes it by about sqrt(alpha). So the
 * projection counts in full only once the changes' dot product reaches `slack`, a multiple of the row's alpha.
 * Too little slack brakes learning; too much lets the hottest rows swing. */
#ifndef W2V_MERGE_H
#define W2V_MERGE_H

#include <stddef.h>

/* The three versions of a row. `shared` and `mine` both started as `base`, and `shared` has the others' changes. */
typedef struct {
    float *shared;
    float *mine, *base;
} w2v_copies;

/* Merge the change in row->mine into row->shared. A worker that goes on with its copy also gives the `next` row that it
 * will merge. Then that is prefetched, and the result goes to all three versions. Otherwise only `shared` is written.
 * kernel/merge.h defines a function of this type for each instruction set. */
typedef void w2v_merger(const w2v_copies *row, const w2v_copies *next, size_t size, float slack);

#endif
