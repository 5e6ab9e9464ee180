# Words made of parts: n-grams, the rows of their buckets, composed vectors, and the word list of a fastText file.

from libc.string cimport memchr

cdef extern from "text/ngrams.h" nogil:
    ctypedef struct w2v_bucket_table:
        uint32_t *slots
        uint32_t *buckets
        size_t slot_count, rows

    uint32_t w2v_ngram_hash(const uint8_t *, size_t)
    size_t w2v_cut_ngrams(const uint8_t *, size_t, size_t, size_t, uint32_t *, int64_t *)
    void w2v_find_bucket_rows(w2v_bucket_table *, uint32_t *, size_t, bint)

cdef extern from "train/compose.h" nogil:
    ctypedef struct w2v_part_matrix:
        const uint8_t *bytes
        size_t rows, size

    void w2v_compose(float *, float, const uint32_t *, size_t, w2v_part_matrix, float *)


def ngram_hash(bytes text not None):
    return w2v_ngram_hash(text, len(text))


def ngram_spans(bytes text not None, size_t min_n, size_t max_n):
    spans = np.empty((w2v_cut_ngrams(text, len(text), min_n, max_n, NULL, NULL), 2), np.int64)
    cdef int64_t[:, ::1] view = spans
    w2v_cut_ngrams(text, len(text), min_n, max_n, NULL, &view[0, 0])
    return spans


def ngram_hashes(list words not None, size_t min_n, size_t max_n):
    cdef bytes joined = b"".join(words)
    cdef const uint8_t *text = joined
    cdef Py_ssize_t i, count = len(words)
    cdef int64_t[::1] at = np.zeros(count + 1, np.int64), starts = np.zeros(count + 1, np.int64)
    for i in range(count):
        at[i + 1] = at[i] + len(<bytes?>words[i])
    require(at[count] == len(joined), "words that do not change")
    with nogil:
        for i in range(count):
            starts[i + 1] = starts[i] + w2v_cut_ngrams(text + at[i], at[i + 1] - at[i], min_n, max_n, NULL, NULL)
    cdef uint32_t[::1] hashes = np.empty(starts[count], np.uint32)
    with nogil:
        for i in range(count):
            w2v_cut_ngrams(text + at[i], at[i + 1] - at[i], min_n, max_n, &hashes[starts[i]], NULL)
    return np.asarray(starts), np.asarray(hashes)


cdef class BucketTable:
    cdef w2v_bucket_table table
    cdef uint32_t[::1] slots, room

    def __cinit__(self, const uint32_t[::1] buckets, size_t most):
        require(most <= <size_t>INT32_MAX, "fewer than 2 ** 31 buckets")
        cdef uint32_t[::1] values = np.array(buckets)
        cdef size_t count = values.shape[0]
        # The table stays at most half full. It has room for one row too many, so that this can be noticed.
        self.slots, self.room = np.zeros(2 << int(most).bit_length(), np.uint32), np.empty(most + 1, np.uint32)
        self.table.slots, self.table.slot_count, self.table.buckets = &self.slots[0], len(self.slots), &self.room[0]
        cdef size_t done = 0, step
        with nogil:
            while done < count and self.table.rows <= most:
                step = min(count - done, most + 1 - self.table.rows)
                w2v_find_bucket_rows(&self.table, &values[done], step, True)
                done += step
        require(self.table.rows <= most, "no more distinct buckets than was said")

    @property
    def buckets(self):
        return np.array(self.room[:self.table.rows])

    def rows_of(self, const uint32_t[::1] buckets):
        cdef uint32_t[::1] rows = np.array(buckets)
        with nogil:
            w2v_find_bucket_rows(&self.table, &rows[0], rows.shape[0], False)
        return np.asarray(rows)


def compose(float[:, ::1] vectors, const float[::1] own_weights, const int64_t[::1] starts, const uint32_t[::1] rows,
            const uint8_t[:, ::1] part_bytes):
    cdef Py_ssize_t i, count = vectors.shape[0]
    require(own_weights.shape[0] == count and starts.shape[0] == count + 1, "a weight and a start for each word")
    require(part_bytes.shape[1] == vectors.shape[1] * <Py_ssize_t>sizeof(float), "rows of one size")
    for i in range(count):
        require(0 <= starts[i] <= starts[i + 1] <= rows.shape[0], "starts that rise, inside the rows")
    cdef float[::1] total = np.empty(vectors.shape[1], np.float32)
    cdef w2v_part_matrix matrix
    matrix.bytes, matrix.rows, matrix.size = &part_bytes[0, 0], part_bytes.shape[0], vectors.shape[1]
    with nogil:
        for i in range(count):
            w2v_compose(&vectors[i, 0], own_weights[i], &rows[starts[i]], starts[i + 1] - starts[i], matrix, &total[0])


def terminated_spans(const uint8_t[::1] data, Py_ssize_t count, Py_ssize_t gap):
    require(0 <= gap <= INT32_MAX, "a small gap")
    cdef int64_t[:, ::1] spans = np.empty((count, 2), np.int64)
    cdef Py_ssize_t found = 0, at = 0, length = data.shape[0]
    cdef const uint8_t *end
    with nogil:
        while found < count and at < length - gap:
            end = <const uint8_t *>memchr(&data[at], 0, length - gap - at)
            if end == NULL:
                break
            spans[found, 0], spans[found, 1] = at, end - &data[0]
            at = spans[found, 1] + 1 + gap
            found += 1
    return np.asarray(spans)[:found]
