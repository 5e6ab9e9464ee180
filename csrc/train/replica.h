/* A worker's view of one weight matrix: private copies of the hottest rows, which would otherwise
 * bounce between cores, and the shared matrix for the rest. */
#ifndef W2V_REPLICA_H
#define W2V_REPLICA_H

#include "base/compiler.h"
#include "base/memory.h"
#include "merge.h"

typedef struct {
    float *shared;
    size_t size;
    uint32_t first, count;   /* the private rows */
    w2v_scratch rows, bases; /* each as it is, and as it was when last merged */
    uint32_t *uses;          /* since that merge; one spare counter follows for all the shared rows */
    uint32_t *due;           /* scratch for a merge */

    /* In deterministic training `count` is 0, and rounds.c chooses the private rows anew for each block. */
    uint32_t *slots, room; /* each row's place in `rows` plus one, or 0; and how many places there are */
    uint64_t *used;        /* two sets: the block's rows, and those of them that are private */
} w2v_replica;

bool w2v_replica_init(w2v_replica *replica, float *shared, size_t size, uint32_t first, uint32_t count);
void w2v_replica_free(w2v_replica *replica);

/* Add the changes of each row that has had `least_uses` to the shared row, and take the result. */
void w2v_replica_merge(w2v_replica *replica, w2v_merger *merge, uint32_t least_uses, float slack);

W2V_INLINE float *w2v_replica_row(const w2v_replica *replica, uint32_t row)
{
    /* A mask in place of a branch, which would be unpredictable. */
    uint32_t slot = replica->slots ? replica->slots[row] - 1 : row - replica->first;
    uintptr_t is_private = 0 - (uintptr_t)(slot < (replica->slots ? replica->room : replica->count));
    uintptr_t shared = (uintptr_t)replica->shared + row * (replica->size * sizeof(float));
    uintptr_t private = (uintptr_t)replica->rows.data + slot * (replica->rows.stride * sizeof(float));
    return (float *)(shared ^ ((shared ^ private) & is_private));
}

W2V_INLINE float *w2v_replica_use(w2v_replica *replica, uint32_t row, uint32_t times)
{
    replica->uses[W2V_MIN(row - replica->first, replica->count)] += times;
    return w2v_replica_row(replica, row);
}

#endif
