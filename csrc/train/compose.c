#include "compose.h"

#include <string.h>

#include "base/compiler.h"

void w2v_compose(float *restrict vector, float own_weight, const uint32_t *parts, size_t count, w2v_part_matrix matrix,
                 float *restrict sum)
{
    if (!count)
        return;
    size_t row_bytes = matrix.size * sizeof(float);
    /* The rows lie far apart. Asking for the start of each one first lets their cache misses overlap. */
    for (size_t part = 0; part < count; part++)
        if (parts[part] < matrix.rows)
            W2V_PREFETCH(matrix.bytes + parts[part] * row_bytes);
    memset(sum, 0, row_bytes);
    for (size_t part = 0; part < count; part++) {
        if (parts[part] >= matrix.rows)
            continue;
        const uint8_t *row = matrix.bytes + parts[part] * row_bytes;
        for (size_t i = 0; i < matrix.size; i++) {
            float value;
            memcpy(&value, row + i * sizeof value, sizeof value);
            sum[i] += value;
        }
    }
    float part_weight = (1 - own_weight) / (float)count;
    for (size_t i = 0; i < matrix.size; i++)
        vector[i] = own_weight * vector[i] + part_weight * sum[i];
}
