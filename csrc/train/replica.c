#include "replica.h"

#include <string.h>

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

bool w2v_replica_init(w2v_replica *replica, float *shared, const float *rates, size_t size, uint32_t first,
                      uint32_t count)
{
    *replica = (w2v_replica){.shared = shared, .rates = rates, .size = size, .first = first, .count = count};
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

static w2v_copies copies_of(const w2v_replica *replica, uint32_t slot)
{
    return (w2v_copies){shared_row(replica, slot), w2v_scratch_row(&replica->rows, slot),
                        w2v_scratch_row(&replica->bases, slot)};
}

void w2v_replica_merge(w2v_replica *replica, w2v_merger *merge, uint32_t least_uses, float slack)
{
    uint32_t *due = replica->due, count = 0;
    for (uint32_t slot = 0; slot < replica->count; slot++) {
        due[count] = slot;
        count += replica->uses[slot] >= least_uses;
    }
    for (uint32_t i = 0; i < count; i++) {
        const w2v_copies row = copies_of(replica, due[i]),
                         next = copies_of(replica, due[W2V_MIN(i + W2V_MERGE_AHEAD, count - 1)]);
        merge(&row, &next, replica->size, slack * w2v_rate(replica->rates, replica->first + due[i]));
        replica->uses[due[i]] = 0;
    }
}
