#include "replica.h"

#include <string.h>

#include "merge.h"

static float *shared_row(const w2v_replica *replica, uint32_t slot)
{
    return replica->shared + (replica->first + slot) * replica->size;
}

static void copy_in(w2v_replica *replica, uint32_t slot)
{
    float *row =
        memcpy(w2v_scratch_row(&replica->rows, slot), shared_row(replica, slot), replica->size * sizeof(float));
    memcpy(w2v_scratch_row(&replica->bases, slot), row, replica->size * sizeof(float));
}

bool w2v_replica_init(w2v_replica *replica, float *shared, size_t size, uint32_t first, uint32_t count)
{
    *replica = (w2v_replica){.shared = shared, .size = size, .first = first, .count = count};
    replica->uses = calloc(count + 1, sizeof *replica->uses);
    replica->due = calloc(count + 1, sizeof *replica->due);
    if (!replica->uses || !replica->due || !w2v_scratch_init(&replica->rows, count, size) ||
        !w2v_scratch_init(&replica->bases, count, size))
        return false;
    for (uint32_t slot = 0; slot < count; slot++)
        copy_in(replica, slot);
    return true;
}

void w2v_replica_free(w2v_replica *replica)
{
    free(replica->uses);
    free(replica->due);
    free(replica->slots);
    free(replica->used);
    free(replica->rows.allocation);
    free(replica->bases.allocation);
}

void w2v_replica_merge(w2v_replica *replica, uint32_t least_uses, float alpha)
{
    enum { AHEAD = 2 };
    uint32_t *due = replica->due, count = 0;
    for (uint32_t slot = 0; slot < replica->count; slot++) {
        due[count] = slot;
        count += replica->uses[slot] >= least_uses;
    }
    for (uint32_t i = 0; i < count + AHEAD; i++) {
        if (i < count) {
            w2v_prefetch_row(shared_row(replica, due[i]), replica->size, true);
            w2v_prefetch_row(w2v_scratch_row(&replica->bases, due[i]), replica->size, false);
        }
        if (i < AHEAD)
            continue;
        uint32_t slot = due[i - AHEAD];
        w2v_merge_row(shared_row(replica, slot), w2v_scratch_row(&replica->rows, slot),
                      w2v_scratch_row(&replica->bases, slot), replica->size, W2V_SLACK * alpha);
        copy_in(replica, slot);
        replica->uses[slot] = 0;
    }
}
