/* The vector of a word that is made of parts, such as its n-grams or its attributes. */
#ifndef W2V_COMPOSE_H
#define W2V_COMPOSE_H

#include <stddef.h>
#include <stdint.h>

/* A matrix with a row of `size` floats for each part. It may start at any address, as one in a mapped file does. */
typedef struct {
    const uint8_t *bytes;
    size_t rows, size;
} w2v_part_matrix;

/* Turn `vector`, which holds a word's own row, into
 *
 *     own_weight * vector + (1 - own_weight) * (the mean of the matrix's rows parts[0 .. count))
 *
 * A part past the last row counts as a row of zeros. A word without parts keeps its own row, whatever its weight.
 * `sum` is room for `size` floats. */
void w2v_compose(float *restrict vector, float own_weight, const uint32_t *parts, size_t count, w2v_part_matrix matrix,
                 float *restrict sum);

#endif
