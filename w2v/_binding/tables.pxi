# The sigmoid table, the unigram table, and the Huffman tree with its codes and points.

cdef extern from "train/sigmoid.h" nogil:
    ctypedef struct w2v_sigmoid_table:
        pass

    void w2v_sigmoid_init(w2v_sigmoid_table *)
    float w2v_sigmoid(const w2v_sigmoid_table *, float)

cdef extern from "train/unigram.h" nogil:
    ctypedef struct w2v_unigram_bucket:
        pass

    bint w2v_unigram_build(const int64_t *, uint32_t, double, w2v_unigram_bucket *)

cdef extern from "train/huffman.h" nogil:
    bint w2v_huffman_build(const int64_t *, int32_t, int32_t *)
    bint w2v_huffman_measure(const int32_t *, int32_t, int64_t *)
    bint w2v_huffman_paths(const int32_t *, int32_t, const int64_t *, uint8_t *, uint32_t *)


cdef object read_only(view):
    array = np.asarray(view)
    array.flags.writeable = False
    return array


def sigmoid(float x):
    cdef w2v_sigmoid_table table
    w2v_sigmoid_init(&table)
    return w2v_sigmoid(&table, x)


cdef class UnigramTable:
    cdef uint32_t[:, ::1] table

    def __cinit__(self, const int64_t[::1] counts, double exponent):
        require(0 < counts.shape[0] < INT32_MAX and np.isfinite(exponent), "some words, and a finite exponent")
        self.table = np.empty((counts.shape[0], 2), np.uint32)
        cdef bint built
        with nogil:
            built = w2v_unigram_build(&counts[0], counts.shape[0], exponent, <w2v_unigram_bucket *>&self.table[0, 0])
        allocated(built)

    @property
    def buckets(self):
        return read_only(self.table)


def huffman_tree(const int64_t[::1] counts):
    require(0 < counts.shape[0] < INT32_MAX, "some words")
    cdef int32_t[:, ::1] children = np.empty((counts.shape[0] - 1, 2), np.int32)
    allocated(w2v_huffman_build(&counts[0], counts.shape[0], &children[0, 0]))
    return np.asarray(children)


cdef class HuffmanPaths:
    cdef int64_t[::1] _starts
    cdef uint8_t[::1] _codes
    cdef uint32_t[::1] _points
    cdef uint32_t longest

    def __cinit__(self, const int32_t[:, ::1] children):
        cdef int32_t words = children.shape[0] + 1
        tree = np.asarray(children)
        each_once = words == 1 or np.array_equal(np.sort(tree, axis=None), np.arange(-words, words - 2))
        require(each_once and children.shape[1] == 2 and (tree < np.arange(words - 1)[:, None]).all(), "a binary tree")
        self._starts = np.empty(words + 1, np.int64)
        allocated(w2v_huffman_measure(&children[0, 0], words, &self._starts[0]))
        self.longest = np.diff(self._starts).max()
        self._codes = np.empty(self._starts[words], np.uint8)
        self._points = np.empty(self._starts[words], np.uint32)
        allocated(w2v_huffman_paths(&children[0, 0], words, &self._starts[0], &self._codes[0], &self._points[0]))

    @property
    def starts(self):
        return read_only(self._starts)

    @property
    def codes(self):
        return read_only(self._codes)

    @property
    def points(self):
        return read_only(self._points)
