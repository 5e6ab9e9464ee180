/* A replica is one worker's view of a weight matrix.
 *
 * The most frequent rows would bounce between the cores' caches if all the workers wrote to them. So each worker trains
 * private copies of those, and merges them into the shared matrix now and then. It trains the other rows in place. */
#ifndef W2V_REPLICA_H
#define W2V_REPLICA_H

#include "base/compiler.h"
#include "base/memory.h"
#include "merge.h"
#include "model.h"

typedef struct {
    float *shared;
    const float *rates; /* each row's rate, or NULL */
    size_t size;
    uint32_t first, count;   /* the rows [first, first + count) are private */
    w2v_scratch rows, bases; /* each private row as it is, and as it was after its last merge */
    uint32_t *uses;          /* each one's uses since then; a spare counter at the end takes those of shared rows */
    uint32_t *due;           /* working space for the list of rows to merge */

    /* In deterministic training `count` is 0, and rounds.c chooses the private rows anew for each block. */
    uint32_t *slots, room; /* each row's place in `rows` plus one, or 0 if it is shared; and the number of places */
    uint64_t *used;        /* two bit sets: the rows that the block uses, and then those of them that are private */
} w2v_replica;

/* Make private copies of the rows [first, first + count). Returns false if memory ran out. */
bool w2v_replica_init(w2v_replica *replica, float *shared, const float *rates, size_t size, uint32_t first,
                      uint32_t count);
void w2v_replica_free(w2v_replica *replica);

/* Merge each private row that has had at least `least_uses` into its shared row, and copy the result back.
 * `slack` is that of a row whose rate is 1. */
void w2v_replica_merge(w2v_replica *replica, w2v_merger *merge, uint32_t least_uses, float slack);

/* The address at which this worker trains a row. */
W2V_INLINE float *w2v_replica_row(const w2v_replica *replica, uint32_t row)
{
    /* A mask chooses between the two addresses, because the processor could not predict a branch. */
    uint32_t slot = replica->slots ? replica->slots[row] - 1 : row - replica->first;
    uintptr_t is_private = 0 - (uintptr_t)(slot < (replica->slots ? replica->room : replica->count));
    uintptr_t shared = (uintptr_t)replica->shared + row * (replica->size * sizeof(float));
    uintptr_t private = (uintptr_t)replica->rows.data + slot * (replica->rows.stride * sizeof(float));
    return (float *)(shared ^ ((shared ^ private) & is_private));
}

/* Like w2v_replica_row, and also count that the row will be used so many `times`. */
W2V_INLINE float *w2v_replica_use(w2v_replica *replica, uint32_t row, uint32_t times)
{
    replica->uses[W2V_MIN(row - replica->first, replica->count)] += times;
    return w2v_replica_row(replica, row);
}

#endif
