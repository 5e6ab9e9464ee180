#include "rounds.h"

#include <string.h>

#include "base/bitset.h"
#include "merge.h"

static uint32_t height_of(const w2v_worker *worker, int matrix)
{
    return matrix == W2V_TAG_MATRIX ? worker->model.tag_count : worker->model.words;
}

bool w2v_round_survey(w2v_worker *worker)
{
    for (int m = 0; m < W2V_MATRICES; m++) {
        w2v_replica *replica = &worker->weights.of[m];
        if (!replica->shared)
            continue;
        const size_t chunks = w2v_chunks(height_of(worker, m));
        if (!replica->used)
            replica->used = calloc(2 * chunks, sizeof *replica->used);
        if (!replica->slots)
            replica->slots = calloc(height_of(worker, m), sizeof *replica->slots);
        if (!replica->used || !replica->slots)
            return false;
        memset(replica->used, 0, chunks * sizeof *replica->used);
    }
    w2v_plan_survey(&worker->plan, &worker->model, &worker->weights);
    return true;
}

/* The set of rows of which this replica has private copies. */
static uint64_t *copied(const w2v_replica *replica, size_t chunks) { return replica->used + chunks; }

static float *copy_of(const w2v_replica *replica, uint32_t row)
{
    return w2v_scratch_row(&replica->rows, replica->slots[row] - 1);
}

/* Give a slot to each row that is used both here and elsewhere, and return how many there are. */
static uint32_t assign_slots(w2v_worker *const *team, uint32_t workers, uint32_t member, int matrix)
{
    const size_t chunks = w2v_chunks(height_of(team[member], matrix));
    w2v_replica *mine = &team[member]->weights.of[matrix];
    uint64_t *contested = copied(mine, chunks);
    for (size_t chunk = 0; chunk < chunks; chunk++)
        while (contested[chunk])
            mine->slots[w2v_take_first(&contested[chunk], chunk)] = 0;
    for (uint32_t other = 0; other < workers; other++) {
        const uint64_t *theirs = team[other]->weights.of[matrix].used;
        for (size_t chunk = 0; other != member && chunk < chunks; chunk++)
            contested[chunk] |= theirs[chunk] & mine->used[chunk];
    }
    uint32_t count = 0;
    for (size_t chunk = 0; chunk < chunks; chunk++)
        for (uint64_t bits = contested[chunk]; bits;)
            mine->slots[w2v_take_first(&bits, chunk)] = ++count;
    return count;
}

/* Copy `count` shared rows to their slots. Each waits in a short queue while it is prefetched. */
static void copy_rows(w2v_replica *replica, size_t chunks, uint32_t count)
{
    const float *queue[W2V_COPY_AHEAD];
    uint64_t bits = 0;
    size_t next_chunk = 0;
    for (uint32_t slot = 0; slot < count + W2V_COPY_AHEAD; slot++) {
        if (slot >= W2V_COPY_AHEAD)
            memcpy(w2v_scratch_row(&replica->rows, slot - W2V_COPY_AHEAD), queue[slot % W2V_COPY_AHEAD],
                   replica->size * sizeof(float));
        if (slot >= count)
            continue;
        while (!bits)
            bits = copied(replica, chunks)[next_chunk++];
        queue[slot % W2V_COPY_AHEAD] = replica->shared + w2v_take_first(&bits, next_chunk - 1) * replica->size;
        w2v_prefetch_row(queue[slot % W2V_COPY_AHEAD], replica->size, false);
        w2v_prefetch_row(w2v_scratch_row(&replica->rows, slot), replica->size, true);
    }
}

bool w2v_round_separate(w2v_worker *const *team, uint32_t workers, uint32_t member)
{
    w2v_worker *worker = team[member];
    for (int m = 0; m < W2V_MATRICES; m++) {
        w2v_replica *replica = &worker->weights.of[m];
        if (!replica->shared)
            continue;
        uint32_t count = assign_slots(team, workers, member, m);
        if (count > replica->room) {
            free(replica->rows.allocation);
            replica->room = count + count / 4;
            if (!w2v_scratch_init(&replica->rows, replica->room, replica->size))
                return false;
        }
        copy_rows(replica, w2v_chunks(height_of(worker, m)), count);
    }
    w2v_plan_find_inputs(&worker->plan, &worker->model, &worker->weights);
    return true;
}

/* Merge all the copies of the 64 rows in one chunk. The others are merged into the first copy of each row, so that the
 * shared row can serve as their base until the end. */
static void merge_chunk(w2v_worker *const *team, uint32_t workers, int matrix, size_t chunk, float alpha)
{
    const size_t chunks = w2v_chunks(height_of(team[0], matrix)), size = team[0]->model.size;
    float *shared = team[0]->weights.of[matrix].shared, *merged[64];
    uint64_t seen = 0;
    for (uint32_t member = 0; member < workers; member++) {
        const w2v_replica *replica = &team[member]->weights.of[matrix];
        for (uint64_t bits = copied(replica, chunks)[chunk]; bits;) {
            uint32_t row = w2v_take_first(&bits, chunk);
            if (w2v_has(&seen, row % 64)) {
                const w2v_copies copies = {merged[row % 64], copy_of(replica, row), shared + row * size};
                team[0]->merge(&copies, NULL, size, W2V_ROUND_SLACK * alpha * w2v_rate(replica->rates, row));
            } else {
                w2v_include(&seen, row % 64);
                merged[row % 64] = copy_of(replica, row);
                w2v_prefetch_row(merged[row % 64], size, true);
                w2v_prefetch_row(shared + row * size, size, true);
            }
        }
    }
    while (seen) {
        uint32_t row = w2v_take_first(&seen, chunk);
        memcpy(shared + row * size, merged[row % 64], size * sizeof(float));
    }
}

void w2v_round_merge(w2v_worker *const *team, uint32_t workers, uint32_t member, float alpha)
{
    for (int m = 0; m < W2V_MATRICES; m++)
        if (team[0]->weights.of[m].shared)
            for (size_t chunk = member; chunk < w2v_chunks(height_of(team[0], m)); chunk += workers)
                merge_chunk(team, workers, m, chunk, alpha);
}
