# Finding the rows that have the best cosines with each query.

cdef extern from "search/ranking.h" nogil:
    ctypedef struct w2v_best:
        float *scores
        int64_t *rows
        size_t size

    ctypedef struct w2v_scan:
        const float *vectors
        const float *norms
        const float *query_vectors
        size_t count, queries, size
        int64_t first_row
        w2v_best best

    void w2v_rank(w2v_best, const float *, const float *, size_t, int64_t)
    void w2v_rank_analogy(w2v_best, const float *, const float *, const float *, const float *, size_t, int64_t)


def rank(float[:, ::1] scores, int64_t[:, ::1] rows, const float[:, ::1] dots, const float[::1] norms,
         int64_t first_row, const int64_t[:, ::1] analogies=None):
    cdef Py_ssize_t i, queries = scores.shape[0], count = norms.shape[0]
    require(rows.shape[0] == queries and rows.shape[1] == scores.shape[1] > 0, "a row for each score")
    require(dots.shape[1] == count, "a norm for each dot product")
    if analogies is None:
        require(dots.shape[0] == queries, "dot products for each query")
    else:
        terms = np.asarray(analogies)
        require(terms.shape == (queries, 3) and ((0 <= terms) & (terms < dots.shape[0])).all(), "three terms a query")
    cdef w2v_best best
    with nogil:
        for i in range(queries):
            best.scores, best.rows, best.size = &scores[i, 0], &rows[i, 0], scores.shape[1]
            if analogies is None:
                w2v_rank(best, &dots[i, 0], &norms[0], count, first_row)
            else:
                w2v_rank_analogy(best, &dots[analogies[i, 0], 0], &dots[analogies[i, 1], 0], &dots[analogies[i, 2], 0],
                                 &norms[0], count, first_row)


def scan(float[:, ::1] scores, int64_t[:, ::1] rows, const float[:, ::1] queries, const float[:, ::1] vectors,
         const float[::1] norms, int64_t first_row, str simd):
    require(rows.shape[0] == scores.shape[0] == queries.shape[0] and rows.shape[1] == scores.shape[1] > 0,
            "a heap a query")
    require(queries.shape[1] == vectors.shape[1] > 0 and norms.shape[0] == vectors.shape[0],
            "vectors of one size, with norms")
    cdef w2v_scan job
    job.vectors, job.norms, job.query_vectors, job.first_row = &vectors[0, 0], &norms[0], &queries[0, 0], first_row
    job.count, job.queries, job.size = vectors.shape[0], queries.shape[0], vectors.shape[1]
    job.best.scores, job.best.rows, job.best.size = &scores[0, 0], &rows[0, 0], scores.shape[1]
    cdef int chosen = INSTRUCTION_SETS.index(simd)
    cdef bint done
    with nogil:
        done = instruction_sets[chosen].scan(&job)
    allocated(done)
