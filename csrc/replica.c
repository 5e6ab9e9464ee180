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
    free(replica->rows.allocation);
    free(replica->bases.allocation);
}

static void prefetch_slot(const w2v_replica *replica, uint32_t slot)
{
    for (size_t at = 0; at < replica->size + W2V_LINE_FLOATS - 1; at += W2V_LINE_FLOATS) {
        W2V_PREFETCH_TO_WRITE(shared_row(replica, slot) + W2V_MIN(at, replica->size - 1));
        W2V_PREFETCH(w2v_scratch_row(&replica->bases, slot) + W2V_MIN(at, replica->size - 1));
    }
}

void w2v_replica_merge(w2v_replica *replica, uint32_t least_uses)
{
    enum { AHEAD = 2 };
    uint32_t *due = replica->due, count = 0;
    for (uint32_t slot = 0; slot < replica->count; slot++) {
        due[count] = slot;
        count += replica->uses[slot] >= least_uses;
    }
    for (uint32_t i = 0; i < count + AHEAD; i++) {
        if (i < count)
            prefetch_slot(replica, due[i]);
        if (i < AHEAD)
            continue;
        uint32_t slot = due[i - AHEAD];
        w2v_merge_row(shared_row(replica, slot), w2v_scratch_row(&replica->rows, slot),
                      w2v_scratch_row(&replica->bases, slot), replica->size);
        copy_in(replica, slot);
        replica->uses[slot] = 0;
    }
}
