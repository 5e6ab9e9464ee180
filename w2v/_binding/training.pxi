# Training. A Network describes the weights to the kernel, and each thread trains them through a Worker of its own.

cdef extern from "kernel/dispatch.h" nogil:
    ctypedef struct w2v_model:
        uint32_t words, size, left, right, negative, sharing, longest_path
        float *input
        float *output
        float *nodes
        const float *input_rates
        const float *output_rates
        const float *node_rates
        bint skip_gram, cbow_mean, shrink_windows, full_softmax
        const uint32_t *keep
        const w2v_unigram_bucket *unigram
        const int64_t *path_starts
        const uint8_t *codes
        const uint32_t *points
        float *tags
        const float *tag_rates
        uint32_t tag_count

    ctypedef struct w2v_block:
        const uint32_t *tokens
        uint32_t count, first, end
        uint64_t seed, position, last_position
        double alpha, decay

    ctypedef struct w2v_privacy:
        uint32_t rows, windows, uses
        float slack

    ctypedef struct w2v_worker:
        uint64_t words, predictions
        double loss

    ctypedef struct w2v_copies:
        float *shared
        float *mine
        float *base

    ctypedef void w2v_kernel(w2v_worker *) noexcept nogil
    ctypedef void w2v_merger(const w2v_copies *, const w2v_copies *, size_t, float) noexcept nogil

    ctypedef struct w2v_teacher

    ctypedef struct w2v_instruction_set:
        const char *name
        w2v_kernel *kernel
        w2v_merger *merge
        bint (*scan)(const w2v_scan *) noexcept nogil
        w2v_teacher *teach

    uint32_t W2V_FIRST_TAG
    enum: W2V_MOST_INSTRUCTION_SETS
    int w2v_instruction_sets(w2v_instruction_set *)
    w2v_worker *w2v_worker_new(const w2v_model *, w2v_kernel *, w2v_merger *, w2v_privacy)
    void w2v_worker_free(w2v_worker *)
    bint w2v_worker_load(w2v_worker *, const w2v_block *)
    bint w2v_worker_run(w2v_worker *, uint64_t)
    void w2v_worker_flush(w2v_worker *)

cdef w2v_instruction_set[W2V_MOST_INSTRUCTION_SETS] instruction_sets
INSTRUCTION_SETS = tuple([instruction_sets[i].name.decode() for i in range(w2v_instruction_sets(instruction_sets))])


cdef const float *rates_of(const float[::1] rates, Py_ssize_t rows) except? NULL:
    if rates is None:
        return NULL
    require(rates.shape[0] == rows, "a rate a row")
    return &rates[0]


cdef bint is_writable(const float[:, ::1] matrix) except -1:
    return matrix is None or not memoryview(matrix.base).readonly


cdef class Network:
    cdef w2v_model model
    cdef bint inferring
    cdef object arrays  # These references keep alive the arrays that `model` points into.

    def __cinit__(
        self, *, const float[:, ::1] input not None, const uint32_t[::1] keep not None, bint skip_gram, bint cbow_mean,
        bint shrink_windows, uint32_t left, uint32_t right, const float[:, ::1] output=None,
        uint32_t negative=0, UnigramTable unigram=None, const float[:, ::1] nodes=None, HuffmanPaths paths=None,
        uint32_t sharing=8, const float[::1] input_rates=None, const float[::1] output_rates=None,
        const float[::1] node_rates=None, float[:, ::1] tags=None, const float[::1] tag_rates=None,
        bint inferring=False,
    ):
        cdef Py_ssize_t words = input.shape[0], size = input.shape[1]
        require(0 < words < INT32_MAX and 0 < size < INT32_MAX and keep.shape[0] == words, "a row and a chance a word")
        require(left < INT32_MAX and right < INT32_MAX and negative < INT32_MAX, "a smaller window or negative")
        self.arrays = input, keep, output, unigram, nodes, paths, tags, input_rates, output_rates, node_rates, tag_rates
        self.inferring = inferring
        if not inferring:
            require(is_writable(input) and is_writable(output) and is_writable(nodes), "weights that can be changed")
        cdef w2v_model *model = &self.model
        model.words, model.size, model.input, model.keep = words, size, <float *>&input[0, 0], &keep[0]
        model.skip_gram, model.cbow_mean, model.shrink_windows = skip_gram, cbow_mean, shrink_windows
        require(sharing in (1, 2, 4, 8), "negatives shared by 1, 2, 4 or 8 windows")
        model.left, model.right, model.sharing = left, right, sharing
        model.input_rates, model.output_rates = rates_of(input_rates, words), rates_of(output_rates, words)
        model.node_rates = rates_of(node_rates, words)
        if output is not None:
            require(output.shape[0] == words and output.shape[1] == size, "output weights shaped like the vectors")
            model.output, model.negative, model.full_softmax = <float *>&output[0, 0], negative, unigram is None
        if unigram is not None:
            require(unigram.table.shape[0] == words, "a unigram bucket a word")
            model.unigram = <w2v_unigram_bucket *>&unigram.table[0, 0]
        if nodes is not None:
            require(nodes.shape[0] >= words - 1 and nodes.shape[1] == size, "a row for each inner node")
            require(paths is not None and paths._starts.shape[0] == words + 1 and not model.full_softmax,
                    "a path a word")
            model.nodes, model.longest_path = <float *>&nodes[0, 0], paths.longest
            model.path_starts, model.codes, model.points = &paths._starts[0], &paths._codes[0], &paths._points[0]
        if tags is not None:
            require(0 < tags.shape[0] < W2V_FIRST_TAG > words and tags.shape[1] == size, "tags as wide as the vectors")
            model.tags, model.tag_count = &tags[0, 0], tags.shape[0]
            model.tag_rates = rates_of(tag_rates, tags.shape[0])


cdef class Worker:
    cdef w2v_worker *worker
    cdef Network network

    def __cinit__(self, Network network not None, str simd, uint32_t private_rows=0, uint32_t windows=0,
            uint32_t uses=1, float slack=0):
        require(not network.inferring, "a network for training")
        self.network = network
        cdef w2v_instruction_set chosen = instruction_sets[INSTRUCTION_SETS.index(simd)]
        cdef w2v_privacy privacy = w2v_privacy(private_rows, windows, uses, slack)
        with nogil:
            self.worker = w2v_worker_new(&network.model, chosen.kernel, chosen.merge, privacy)
        allocated(self.worker != NULL)

    def __dealloc__(self):
        w2v_worker_free(self.worker)

    def load(self, const uint32_t[::1] tokens, uint32_t first, uint32_t end, uint64_t position,
             uint64_t seed, double alpha, double decay, uint64_t last_position):
        require(first <= end <= tokens.shape[0] < INT32_MAX, "a range inside the block")
        cdef w2v_block block = w2v_block(
            tokens=&tokens[0], count=tokens.shape[0], first=first, end=end, seed=seed, position=position,
            last_position=last_position, alpha=alpha, decay=decay,
        )
        cdef bint loaded
        with nogil:
            loaded = w2v_worker_load(self.worker, &block)
        allocated(loaded)

    def run(self, uint64_t flops):
        cdef bint unfinished
        with nogil:
            unfinished = w2v_worker_run(self.worker, flops)
        return unfinished

    def flush(self):
        w2v_worker_flush(self.worker)

    @property
    def tally(self):
        return self.worker.words, self.worker.predictions, self.worker.loss
