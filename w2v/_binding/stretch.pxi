# Training words made of parts: composing their vectors before a stretch, and spreading their changes after it.

cdef extern from "train/stretch.h" nogil:
    ctypedef struct w2v_scratch:
        void *allocation

    ctypedef struct w2v_stretch:
        const w2v_model *model
        uint32_t parts, distinct
        float *own
        float *shared
        float *loads
        const float *own_weights
        const float *own_locks
        const float *part_locks
        const int64_t *starts
        const uint32_t *rows
        uint32_t *counts
        uint32_t *present
        w2v_scratch before

    bint w2v_scratch_init(w2v_scratch *, size_t, size_t)
    void w2v_stretch_start(w2v_stretch *, const uint32_t *, size_t, size_t, size_t)
    void w2v_stretch_compose(w2v_stretch *, uint32_t, uint32_t)
    void w2v_stretch_weigh(w2v_stretch *, float, float)
    void w2v_stretch_measure(w2v_stretch *, uint32_t, uint32_t)
    void w2v_stretch_spread(w2v_stretch *, float, uint32_t, uint32_t)


cdef class Composer:
    cdef w2v_stretch stretch
    cdef object arrays  # These references keep alive the arrays that `stretch` points into.
    cdef object present
    cdef Py_ssize_t part_uses, room
    cdef bint started

    def __cinit__(
        self, Network network not None, float[:, ::1] own not None, float[:, ::1] shared not None,
        const float[::1] own_weights not None, const int64_t[::1] starts not None, const uint32_t[::1] rows not None,
        const float[::1] own_locks=None, const float[::1] part_locks=None,
    ):
        cdef Py_ssize_t words = network.model.words, parts = shared.shape[0]
        require(own.shape[0] == words and parts < INT32_MAX, "an own row a word, and fewer than 2 ** 31 parts")
        require(own.shape[1] == shared.shape[1] == network.model.size, "rows of one size")
        require(own_weights.shape[0] == words and starts.shape[0] == words + 1, "a weight and a start for each word")
        cdef uint32_t[::1] counts = np.zeros(words, np.uint32), present = np.empty(words + 1, np.uint32)
        cdef float[::1] loads = np.zeros(parts, np.float32)
        self.present, self.part_uses = np.asarray(present), rows.shape[0]
        self.arrays = network, own, shared, own_weights, starts, rows, own_locks, part_locks, counts, loads
        cdef w2v_stretch *stretch = &self.stretch
        stretch.model, stretch.parts, stretch.own, stretch.shared = &network.model, parts, &own[0, 0], &shared[0, 0]
        stretch.own_weights, stretch.starts, stretch.rows = &own_weights[0], &starts[0], &rows[0]
        stretch.own_locks, stretch.part_locks = rates_of(own_locks, words), rates_of(part_locks, parts)
        stretch.counts, stretch.present, stretch.loads = &counts[0], &present[0], &loads[0]

    def __dealloc__(self):
        free(self.stretch.before.allocation)

    def start(self, const uint32_t[::1] tokens not None, Py_ssize_t first, Py_ssize_t end):
        require(0 <= first <= end <= tokens.shape[0] < INT32_MAX, "a range inside the tokens")
        cdef w2v_stretch *stretch = &self.stretch
        cdef uint32_t i, word
        self.started = False
        with nogil:
            w2v_stretch_start(stretch, &tokens[0], tokens.shape[0], first, end)
        self.present[:stretch.distinct].sort()  # The rows are then read in the order of the memory.
        for i in range(stretch.distinct):
            word = stretch.present[i]
            require(0 <= stretch.starts[word] <= stretch.starts[word + 1] <= self.part_uses, "starts inside the rows")
        cdef Py_ssize_t room = <Py_ssize_t>stretch.distinct + stretch.distinct // 4 + 1
        if stretch.distinct >= self.room:
            free(stretch.before.allocation)
            self.room = 0
            allocated(w2v_scratch_init(&stretch.before, room, stretch.model.size))
            self.room = room
        self.started = True
        return stretch.distinct

    def compose(self, uint32_t first, uint32_t end):
        require(self.started and first <= end <= self.stretch.distinct, "a range of the stretch's words")
        with nogil:
            w2v_stretch_compose(&self.stretch, first, end)

    def weigh(self, float pull, float stiffness):
        require(self.started, "a stretch")
        with nogil:
            w2v_stretch_weigh(&self.stretch, pull, stiffness)

    def measure(self, uint32_t first, uint32_t end):
        require(self.started and first <= end <= self.stretch.distinct, "a range of the stretch's words")
        with nogil:
            w2v_stretch_measure(&self.stretch, first, end)

    def spread(self, float most_load, uint32_t member, uint32_t members):
        require(self.started and member < members, "a member of the team")
        with nogil:
            w2v_stretch_spread(&self.stretch, most_load, member, members)
