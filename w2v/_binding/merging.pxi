# Merging the copies of a row that several workers have trained, in deterministic rounds or on different machines.

cdef extern from "train/rounds.h" nogil:
    bint w2v_round_survey(w2v_worker *)
    bint w2v_round_separate(w2v_worker **, uint32_t, uint32_t)
    void w2v_round_merge(w2v_worker **, uint32_t, uint32_t, float)


cdef class Team:
    cdef readonly tuple members
    cdef w2v_worker **team
    cdef uint32_t size

    def __cinit__(self, Network network not None, str simd, uint32_t workers):
        self.members = tuple([Worker(network, simd) for _ in range(workers)])
        self.team, self.size = <w2v_worker **>malloc(workers * sizeof(w2v_worker *)), workers
        allocated(self.team != NULL)
        for member in range(workers):
            self.team[member] = (<Worker>self.members[member]).worker
            self.survey(member)  # This allocates the sets of rows that the other members will read.

    def __dealloc__(self):
        free(self.team)

    def survey(self, uint32_t member):
        require(member < self.size, "a member of the team")
        cdef bint done
        with nogil:
            done = w2v_round_survey(self.team[member])
        allocated(done)

    def separate(self, uint32_t member):
        require(member < self.size, "a member of the team")
        cdef bint done
        with nogil:
            done = w2v_round_separate(self.team, self.size, member)
        allocated(done)

    def merge(self, uint32_t member, float alpha):
        require(member < self.size, "a member of the team")
        with nogil:
            w2v_round_merge(self.team, self.size, member, alpha)


def merge_rows(str simd, float[:, ::1] merged not None, const float[:, ::1] mine not None,
               const float[:, ::1] base not None, const float[::1] slacks not None):
    cdef Py_ssize_t row, rows = merged.shape[0], size = merged.shape[1]
    cdef int chosen = INSTRUCTION_SETS.index(simd)
    cdef w2v_copies copies
    require(mine.shape[0] == base.shape[0] == rows and mine.shape[1] == base.shape[1] == size, "matrices of one shape")
    require(slacks.shape[0] == rows, "a slack a row")
    with nogil:
        for row in range(rows):
            # With no next row given, a merge writes only to the first of these.
            copies.shared, copies.mine, copies.base = &merged[row, 0], <float *>&mine[row, 0], <float *>&base[row, 0]
            instruction_sets[chosen].merge(&copies, NULL, size, slacks[row])
