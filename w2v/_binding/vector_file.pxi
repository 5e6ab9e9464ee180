# Reading and writing the rows of word2vec.c's vector files, a buffer at a time.

cdef extern from "codec/decimal.h":
    enum: W2V_LONGEST_DECIMAL

cdef extern from "codec/vector_file.h" nogil:
    ctypedef enum w2v_row_fault:
        W2V_ROWS_OK, W2V_TOO_FEW_FIELDS, W2V_TOO_MANY_NUMBERS, W2V_NOT_A_NUMBER, W2V_UNCLEAR_KEY

    ctypedef struct w2v_rows:
        size_t size, room, rows, consumed, fault_start, fault_end
        void *vectors
        bint doubles
        int64_t *keys

    w2v_row_fault w2v_read_text_rows(const char *, size_t, w2v_rows *)
    w2v_row_fault w2v_read_binary_rows(const char *, size_t, bint, w2v_rows *)
    size_t w2v_write_rows(char *, const char *, const int64_t *, const float *, size_t, size_t, bint, bint)

ctypedef fused real:
    float
    double


def read_rows(bytes buffer not None, real[:, ::1] vectors, bint binary, bint is_last=True):
    require(vectors.shape[1] > 0 and not (binary and real is double), "rows of floats")
    cdef int64_t[:, ::1] spans = np.empty((vectors.shape[0], 2), np.int64)
    cdef w2v_rows rows
    rows.size, rows.room, rows.vectors, rows.keys = vectors.shape[1], vectors.shape[0], &vectors[0, 0], &spans[0, 0]
    rows.doubles = real is double
    cdef const char *start = buffer
    cdef size_t length = len(buffer)
    cdef w2v_row_fault fault = W2V_ROWS_OK
    with nogil:
        if binary:
            fault = w2v_read_binary_rows(start, length, is_last, &rows)
        else:
            fault = w2v_read_text_rows(start, length, &rows)
    problem = None
    if fault == W2V_NOT_A_NUMBER:
        problem = f"{start[rows.fault_start:rows.fault_end].decode('utf-8', 'replace')!r:.40} is not a valid number"
    elif fault == W2V_UNCLEAR_KEY:
        problem = "its key may hold a space, which leaves it unclear where the vector starts"
    elif fault != W2V_ROWS_OK:
        problem = "too few fields" if fault == W2V_TOO_FEW_FIELDS else "too many numbers"
    return np.asarray(spans)[:rows.rows], rows.consumed, problem


def decode_keys(list keys not None, bytes buffer not None, const int64_t[:, ::1] spans, str encoding, str errors):
    cdef bytes codec = encoding.encode(), handler = errors.encode()
    cdef const char *start = buffer
    cdef Py_ssize_t i, length = len(buffer)
    require(spans.shape[1] == 2, "a start and an end for each key")
    for i in range(spans.shape[0]):
        require(0 <= spans[i, 0] <= spans[i, 1] <= length, "keys inside the buffer")
        keys.append(PyUnicode_Decode(start + spans[i, 0], spans[i, 1] - spans[i, 0], codec, handler))


def write_rows(list keys not None, const float[:, ::1] vectors, bint binary, bint newlines):
    require(len(keys) == vectors.shape[0], "a key a row")
    cdef bytes joined = b"".join(keys)
    cdef const char *text = joined
    cdef const int64_t[::1] ends = np.cumsum([len(<bytes?>key) for key in keys], dtype=np.int64)
    cdef size_t rows = vectors.shape[0], size = vectors.shape[1], written
    cdef size_t per_number = sizeof(float) if binary else W2V_LONGEST_DECIMAL + 1
    cdef uint8_t[::1] buffer = np.empty(len(joined) + rows * (size * per_number + 1), np.uint8)
    with nogil:
        written = w2v_write_rows(<char *>&buffer[0], text, &ends[0], &vectors[0, 0], rows, size, binary, newlines)
    return np.asarray(buffer)[:written].data
