#include "replica.h"

#include <math.h>
#include <string.h>

static float *shared_row(const w2v_replica *replica, uint32_t slot)
{
    return replica->shared + (replica->first + slot) * replica->size;
}

bool w2v_replica_init(w2v_replica *replica, float *shared, size_t size, uint32_t first, uint32_t count)
{
    *replica = (w2v_replica){.shared = shared, .size = size, .first = first, .count = count};
    replica->uses = calloc(count + 1, sizeof *replica->uses);
    if (!replica->uses || !w2v_scratch_init(&replica->rows, count, size) || !w2v_scratch_init(&replica->bases, count, size))
        return false;
    for (uint32_t slot = 0; slot < count; slot++) {
        memcpy(w2v_scratch_row(&replica->rows, slot), shared_row(replica, slot), size * sizeof(float));
        memcpy(w2v_scratch_row(&replica->bases, slot), shared_row(replica, slot), size * sizeof(float));
    }
    return true;
}

void w2v_replica_free(w2v_replica *replica)
{
    free(replica->uses);
    free(replica->rows.allocation);
    free(replica->bases.allocation);
}

/* A row that relaxes at rate x covers 1 - e^-x of the way to its optimum, and would have covered
 * 1 - e^-Wx with the updates of all W workers. This share of each worker's change adds up to that:
 * the sum for a row that moved little, the mean for one that moved all the way. */
static float share_of_change(float workers, float x)
{
    return x > 1e-6f ? expm1f(-workers * x) / (workers * expm1f(-x)) : 1;
}

static void merge_row(float *restrict shared, float *restrict row, float *restrict base, size_t size, float share)
{
    for (size_t i = 0; i < size; i++)
        shared[i] = row[i] = base[i] = shared[i] + share * (row[i] - base[i]);
}

void w2v_replica_merge(w2v_replica *replica, w2v_merge_rule rule, float alpha, uint32_t least_uses)
{
    for (uint32_t slot = 0; slot < replica->count; slot++) {
        if (replica->uses[slot] < least_uses)
            continue;
        float share = share_of_change((float)rule.workers, rule.stiffness * alpha * (float)replica->uses[slot]);
        merge_row(shared_row(replica, slot), w2v_scratch_row(&replica->rows, slot), w2v_scratch_row(&replica->bases, slot),
                  replica->size, share);
        replica->uses[slot] = 0;
    }
}
