# Inferring the vectors of new documents.

cdef extern from "train/inference.h" nogil:
    ctypedef struct w2v_inference:
        w2v_teacher *teach
        uint64_t seed
        uint32_t epochs
        double alpha, last_alpha

    bint w2v_infer(const w2v_model *, const w2v_inference *, const uint32_t *, const int64_t *, const uint32_t *,
                   uint32_t)

FIRST_TAG = W2V_FIRST_TAG


def known_rows(document, dict rows not None, list found not None):
    cdef Py_ssize_t count = 0
    for word in document:
        row = rows.get(word)
        if row is not None:
            found.append(row)
            count += 1
    return count


def infer(Network network not None, str simd, const uint32_t[::1] words, const int64_t[::1] offsets, uint64_t seed,
          uint32_t epochs, double alpha, double last_alpha):
    cdef w2v_model *model = &network.model
    require(offsets.shape[0] == model.tag_count + 1, "a tag for each document")
    require(words.shape[0] < INT32_MAX and epochs > 0, "fewer words, and an epoch")
    require(not words.shape[0] or np.asarray(words).max() < model.words, "words of the vocabulary")
    require_offsets(offsets, words.shape[0])
    cdef w2v_teacher *teach = instruction_sets[INSTRUCTION_SETS.index(simd)].teach
    cdef w2v_inference how = w2v_inference(teach, seed, epochs, alpha, last_alpha)
    lengths = np.diff(offsets)
    cdef const uint32_t[::1] order = lengths.argsort()[len(lengths) - np.count_nonzero(lengths):].astype(np.uint32)
    cdef bint done
    with nogil:
        done = w2v_infer(model, &how, &words[0], &offsets[0], &order[0], order.shape[0])
    allocated(done)
