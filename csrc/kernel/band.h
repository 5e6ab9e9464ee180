/* CBOW's passes over its many rows. They keep a band of columns in registers while the rows go by. */
enum { SUM_BAND = 14, UPDATE_BAND = 7 };

/* Call band(..., at, width, part) on the end of a row, whose last register has `part` lanes.
 * `width` is a constant, and so is `most`, the registers in each band before. */
#define BEFORE_LAST_BAND(size, most) (((size)-1) / (most * LANES) * (most * LANES))
#define BAND_CASE(width, size, most, band, ...)                                                            \
    case width:                                                                                            \
        if (width <= most)                                                                                 \
            band(__VA_ARGS__, BEFORE_LAST_BAND(size, most), W2V_MIN(width, most), ((size)-1) % LANES + 1); \
        break;
#define LAST_BAND(size, most, band, ...)             \
    switch (((size)-1) / LANES % most + 1) {         \
        BAND_CASE(1, size, most, band, __VA_ARGS__)  \
        BAND_CASE(2, size, most, band, __VA_ARGS__)  \
        BAND_CASE(3, size, most, band, __VA_ARGS__)  \
        BAND_CASE(4, size, most, band, __VA_ARGS__)  \
        BAND_CASE(5, size, most, band, __VA_ARGS__)  \
        BAND_CASE(6, size, most, band, __VA_ARGS__)  \
        BAND_CASE(7, size, most, band, __VA_ARGS__)  \
        BAND_CASE(8, size, most, band, __VA_ARGS__)  \
        BAND_CASE(9, size, most, band, __VA_ARGS__)  \
        BAND_CASE(10, size, most, band, __VA_ARGS__) \
        BAND_CASE(11, size, most, band, __VA_ARGS__) \
        BAND_CASE(12, size, most, band, __VA_ARGS__) \
        BAND_CASE(13, size, most, band, __VA_ARGS__) \
        BAND_CASE(14, size, most, band, __VA_ARGS__) \
    }

W2V_INLINE size_t lanes_of(int i, int width, size_t part) { return i == width - 1 ? part : LANES; }

W2V_INLINE void sum_band(float *scratch, float *const *rows, uint32_t count, vec scale, size_t at, int width,
                         size_t part)
{
    vec sums[SUM_BAND];
    W2V_UNROLLED_FOR (int i = 0; i < width; i++)
        sums[i] = vec_set(0);
    for (uint32_t r = 0; r < count; r++) {
        const float *row = rows[r] + at;
        W2V_OPAQUE(row);
        W2V_UNROLLED_FOR (int i = 0; i < width; i++)
            sums[i] = vec_add(sums[i], load(row + i * LANES, lanes_of(i, width, part)));
    }
    W2V_UNROLLED_FOR (int i = 0; i < width; i++)
        vec_store(scratch + at + i * LANES, vec_mul(sums[i], scale));
}

W2V_INLINE void sum_bands(float *scratch, float *const *rows, uint32_t count, vec scale, size_t size)
{
    for (size_t at = 0; at + SUM_BAND * LANES < size; at += SUM_BAND * LANES)
        sum_band(scratch, rows, count, scale, at, SUM_BAND, LANES);
    LAST_BAND(size, SUM_BAND, sum_band, scratch, rows, count, scale)
}

/* scratch = scale * the sum of the rows */
W2V_NOINLINE void rows_sum(float *scratch, float *const *rows, uint32_t count, float scale, size_t size)
{
    FOR_SIZE(sum_bands(scratch, rows, count, vec_set(scale), size));
}

W2V_INLINE void update_band(batch in, const float *steps, float *const *outputs, uint32_t count, stream next,
                            size_t size, size_t at, int width, size_t part)
{
    /* The processor's own prefetching helps only if the stream goes up the row. */
    const size_t mirrored = (size + LANES - 1) / LANES * LANES - at - (size_t)width * LANES;
    vec x[UPDATE_BAND], dx[UPDATE_BAND];
    W2V_UNROLLED_FOR (int i = 0; i < width; i++) {
        x[i] = vec_load(in.inputs[0] + at + i * LANES);
        dx[i] = vec_set(0);
    }
    stream_in(next.input + mirrored, width);
    for (uint32_t n = 0; n < count; n++) {
        float *row = outputs[n] + at;
        W2V_OPAQUE(row);
        const vec g = vec_set(steps[n]);
        stream_in(next.outputs[n] + mirrored, width);
        W2V_UNROLLED_FOR (int i = 0; i < width; i++) {
            vec y = load(row + i * LANES, lanes_of(i, width, part));
            IN_REGISTER(y);
            dx[i] = vec_fma(g, y, dx[i]);
            store(row + i * LANES, vec_fma(g, x[i], y), lanes_of(i, width, part));
        }
    }
    if (in.share != 1)
        W2V_UNROLLED_FOR (int i = 0; i < width; i++)
            dx[i] = vec_mul(dx[i], vec_set(in.share));
    for (uint32_t r = 0; r < in.receiver_count; r++) {
        float *row = in.receivers[r] + at;
        W2V_OPAQUE(row);
        W2V_UNROLLED_FOR (int i = 0; i < width; i++) {
            const size_t lanes = lanes_of(i, width, part);
            store(row + i * LANES, vec_add(load(row + i * LANES, lanes), dx[i]), lanes);
        }
    }
}

/* From the end of the rows down, because scoring has just left their ends in the cache. */
W2V_INLINE void update_bands(batch in, const float *steps, float *const *outputs, uint32_t count, stream next,
                             size_t size)
{
    LAST_BAND(size, UPDATE_BAND, update_band, in, steps, outputs, count, next, size)
    for (size_t end = BEFORE_LAST_BAND(size, UPDATE_BAND); end > 0; end -= UPDATE_BAND * LANES)
        update_band(in, steps, outputs, count, next, size, end - UPDATE_BAND * LANES, UPDATE_BAND, LANES);
}

/* outputs[n] += steps[n] * the input, and each receiver += share * steps[n] * outputs[n] */
W2V_NOINLINE void update_one(const batch *in, const float *steps, float *const *outputs, uint32_t count, stream next,
                             size_t size)
{
    FOR_SIZE(update_bands(*in, steps, outputs, count, next, size));
}
