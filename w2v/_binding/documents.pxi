# Inferring the vectors of new documents.

cdef extern from "train/inference.h" nogil:
    ctypedef struct w2v_inference:
        uint64_t seed
        uint32_t epochs
        double alpha, last_alpha

    bint w2v_infer(w2v_worker *, const w2v_inference *, uint32_t, const uint32_t *, uint32_t)

FIRST_TAG = W2V_FIRST_TAG


def known_rows(document, dict rows not None, list found not None):
    cdef Py_ssize_t count = 0
    for word in document:
        row = rows.get(word)
        if row is not None:
            found.append(row)
            count += 1
    return count


def infer(Worker worker not None, const uint32_t[::1] words, const int64_t[::1] offsets, uint64_t seed,
          uint32_t epochs, double alpha, double last_alpha):
    cdef w2v_model *model = &worker.network.model
    require(model.inferring and offsets.shape[0] == model.tag_count + 1, "a tag for each document")
    require(words.shape[0] < INT32_MAX and epochs > 0, "fewer words, and an epoch")
    require(not words.shape[0] or np.asarray(words).max() < model.words, "words of the vocabulary")
    require_offsets(offsets, words.shape[0])
    cdef w2v_inference how = w2v_inference(seed, epochs, alpha, last_alpha)
    cdef uint32_t tag
    cdef bint done = True
    with nogil:
        for tag in range(model.tag_count):
            done &= w2v_infer(worker.worker, &how, tag, &words[offsets[tag]], offsets[tag + 1] - offsets[tag])
    allocated(done)
