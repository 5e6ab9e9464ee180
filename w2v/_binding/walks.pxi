# Random walks on a graph, and the piece of a corpus that some numbered tokens make.

cdef extern from "graph/walks.h" nogil:
    ctypedef struct w2v_graph:
        const int64_t *starts
        const uint32_t *targets
        const double *sums
        bint symmetric
        double back, away
        uint32_t *slots

    enum: W2V_SLOTS_AN_EDGE
    void w2v_hash_neighbours(const w2v_graph *, uint32_t)
    void w2v_walk_order(uint32_t *, uint32_t, uint64_t, uint64_t)
    size_t w2v_walk(const w2v_graph *, const uint32_t *, size_t, size_t, uint64_t, uint64_t, uint32_t *)


cdef class Walker:
    cdef w2v_graph graph
    cdef uint32_t nodes
    cdef object arrays  # the graph points into these

    def __cinit__(self, const int64_t[::1] starts not None, const uint32_t[::1] targets not None,
                  const double[::1] sums, bint symmetric, double p, double q):
        require_offsets(starts, targets.shape[0])
        self.nodes = starts.shape[0] - 1
        require(not targets.shape[0] or np.asarray(targets).max() < self.nodes, "edges that lead to nodes")
        require(sums is None or sums.shape[0] == targets.shape[0] + 1, "a sum before each edge and after the last")
        cdef uint32_t[::1] slots = np.empty(W2V_SLOTS_AN_EDGE * targets.shape[0], np.uint32)  # untouched if q is 1
        self.arrays = starts, targets, sums, slots
        self.graph.starts, self.graph.targets, self.graph.sums = &starts[0], &targets[0], NULL
        if sums is not None:
            self.graph.sums = &sums[0]
        self.graph.symmetric, self.graph.back, self.graph.away = symmetric, 1 / p, 1 / q
        self.graph.slots = &slots[0]
        if self.graph.away != 1:
            with nogil:
                w2v_hash_neighbours(&self.graph, self.nodes)

    def origins(self, uint64_t first_round, size_t rounds, uint64_t seed):
        cdef uint32_t[::1] origins = np.empty(rounds * self.nodes, np.uint32)
        cdef size_t i
        with nogil:
            for i in range(rounds):
                w2v_walk_order(&origins[i * self.nodes], self.nodes, seed, first_round + i)
        return np.asarray(origins)

    def walk(self, const uint32_t[::1] origins not None, size_t length, uint64_t seed, uint64_t first):
        require(length and origins.shape[0] and np.asarray(origins).max() < self.nodes, "a length, and some nodes")
        cdef uint32_t[::1] tokens = np.empty((origins.shape[0], length), np.uint32).ravel()
        cdef size_t count
        with nogil:
            count = w2v_walk(&self.graph, &origins[0], origins.shape[0], length, seed, first, &tokens[0])
        return np.asarray(tokens)[:count]


def recount(WordTable words not None, uint32_t[::1] tokens not None):
    require_ids(tokens, words.table.size)
    cdef WordTable own = WordTable(), no_more = WordTable()
    cdef bint done
    with nogil:
        done = w2v_words_recount(&own.table, &words.table, &no_more.table, &tokens[0], tokens.shape[0])
    allocated(done)
    return own
