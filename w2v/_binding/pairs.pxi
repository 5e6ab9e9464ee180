# Counting pairs of word ids, for co-occurrence and for phrases, and joining the phrases that were found.

cdef extern from "text/phrases.h" nogil:
    uint32_t W2V_FIRST_LINK
    enum: W2V_PAIR_LOAD_TENTHS

    ctypedef struct w2v_pair_slot:
        pass

    ctypedef struct w2v_pairs:
        w2v_pair_slot *slots
        int bits
        size_t size

    int64_t w2v_pairs_get(const w2v_pairs *, uint32_t, uint32_t)
    void w2v_pairs_add(w2v_pairs *, const uint64_t *, const int64_t *, size_t)
    void w2v_pairs_rehash(w2v_pairs *, const w2v_pairs *)
    size_t w2v_window_pairs(const uint32_t *, size_t, uint32_t *, size_t *, size_t, uint64_t *)
    size_t w2v_phrase_candidates(w2v_pairs *, uint32_t, const uint32_t *, size_t, uint32_t *, uint64_t *)
    size_t w2v_phrases_join(const w2v_pairs *, const w2v_pairs *, uint32_t, const uint32_t *, uint32_t, uint32_t *,
            size_t, size_t *)

FIRST_LINK = W2V_FIRST_LINK


cdef class PairTable:
    cdef w2v_pairs table
    cdef object slots  # the table's memory; NumPy allocates it because it asks the system for huge pages

    def __cinit__(self, left=(), right=(), values=()):
        cdef const uint64_t[::1] keys = (np.asarray(left, np.uint64) << np.uint64(32) | np.asarray(right,
                np.uint64)) + np.uint64(1)
        cdef const int64_t[::1] amounts = np.ascontiguousarray(values, np.int64)
        require(keys.shape[0] == amounts.shape[0], "a value for each pair")
        self.add(&keys[0], &amounts[0], keys.shape[0])

    def __len__(self):
        return self.table.size

    def __reduce__(self):
        return PairTable, self.items()

    cdef int reserve(self, size_t more) except -1:
        """Grow the table, if need be, so that it has room for `more` new pairs."""
        cdef w2v_pairs larger = w2v_pairs(NULL, max(self.table.bits, 4), 0)
        while 10 * (self.table.size + more) > W2V_PAIR_LOAD_TENTHS * (<size_t>1 << larger.bits):
            larger.bits += 1
        if larger.bits == self.table.bits:
            return 0
        cdef int64_t[:, ::1] slots = np.zeros((<size_t>1 << larger.bits, 2), np.int64)
        larger.slots = <w2v_pair_slot *>&slots[0, 0]
        if self.table.slots:
            with nogil:
                w2v_pairs_rehash(&larger, &self.table)
        self.table, self.slots = larger, np.asarray(slots)

    cdef int add(self, const uint64_t *keys, const int64_t *amounts, size_t count) except -1:
        self.reserve(count)
        with nogil:
            w2v_pairs_add(&self.table, keys, amounts, count)

    def items(self, least=1):
        chosen = self.slots.take(np.flatnonzero(self.slots[:, 1] >= max(least, 1)), axis=0)
        keys = chosen[:, 0].view(np.uint64) - np.uint64(1)
        return (keys >> np.uint64(32)).astype(np.uint32), keys.astype(np.uint32), chosen[:, 1].copy()

    def count_windows(self, const uint32_t[::1] tokens, uint32_t[::1] recent, size_t held):
        cdef size_t window = recent.shape[0], count
        require(held <= window and window > 0, "room for the recent words")
        cdef uint64_t[::1] keys = np.empty(tokens.shape[0] * window, np.uint64)
        with nogil:
            count = w2v_window_pairs(&tokens[0], tokens.shape[0], &recent[0], &held, window, &keys[0])
        self.add(&keys[0], NULL, count)
        return held

    def count_phrases(self, PairTable links not None, uint32_t connectors, const uint32_t[::1] tokens, uint32_t prefix):
        cdef uint64_t[::1] keys = np.empty(tokens.shape[0], np.uint64)
        cdef size_t count
        links.reserve(tokens.shape[0] if connectors else 0)
        with nogil:
            count = w2v_phrase_candidates(&links.table, connectors, &tokens[0], tokens.shape[0], &prefix, &keys[0])
        self.add(&keys[0], NULL, count)
        return prefix

    def find_phrases(self, PairTable links not None, WordTable words not None, list phrases not None):
        cdef WordTable asked = WordTable()
        cdef list numbered = [[asked.add(word, 0) for word in parts] for parts in phrases]
        cdef uint32_t[::1] ids = np.empty(len(asked), np.uint32)
        cdef int64_t[:, ::1] counts = np.zeros((3, len(numbered)), np.int64)
        cdef uint32_t first, last, prefix
        cdef Py_ssize_t at, i
        cdef list numbers
        w2v_words_find(&words.table, &asked.table, &ids[0])
        for at, numbers in enumerate(numbered):
            require(len(numbers) > 1, "two or more words in a phrase")
            first, last = ids[<size_t>numbers[0]], ids[<size_t>numbers[len(numbers) - 1]]
            prefix = first
            for i in range(1, len(numbers) - 1):
                prefix = <uint32_t>w2v_pairs_get(&links.table, prefix, ids[<size_t>numbers[i]]) or W2V_UNKNOWN
            if first != W2V_UNKNOWN and w2v_pairs_get(&self.table, prefix, last):
                counts[0, at], counts[1, at] = words.table.counts[first], words.table.counts[last]
                counts[2, at] = w2v_pairs_get(&self.table, prefix, last)
        return np.asarray(counts)


cdef class PhraseJoiner:
    cdef dict ids
    cdef WordTable words, spellings
    cdef PairTable links, phrases
    cdef uint32_t connectors

    def __cinit__(self, list words not None, uint32_t connectors, PairTable links not None,
            PairTable phrases not None, list spellings not None):
        self.ids = {word: number for number, word in enumerate(words)}
        self.words, self.spellings = WordTable(), WordTable()
        self.words.add_counts([(word, 0) for word in words])
        self.spellings.add_counts([(phrase, 0) for phrase in spellings])
        self.connectors, self.links, self.phrases = connectors, PairTable(*links.items()), PairTable(*phrases.items())
        require(len(self.words) == len(words) and len(self.spellings) == len(spellings), "distinct words and phrases")
        require(self.phrases.slots[:, 1].max() <= len(spellings) and self.phrases.slots[:, 1].min() >= 0,
                "a spelling a phrase")

    def join_piece(self, WordTable part not None, uint32_t[::1] tokens):
        require_ids(tokens, len(part))
        cdef uint32_t[::1] ids = np.empty(len(part), np.uint32)
        cdef WordTable joined = WordTable()
        cdef size_t count, undecided
        cdef bint done
        with nogil:
            w2v_words_find(&self.words.table, &part.table, &ids[0])
            count = w2v_phrases_join(&self.links.table, &self.phrases.table, self.connectors, &ids[0], ids.shape[0],
                                     &tokens[0], tokens.shape[0], &undecided)
            done = w2v_words_recount(&joined.table, &part.table, &self.spellings.table, &tokens[0], count - undecided)
        allocated(done)
        result = np.asarray(tokens)
        return joined, result[:count - undecided], part.keys(result[count - undecided:count] >> 1)

    def join_sentence(self, tuple sentence not None, list phrases not None):
        cdef size_t i, at, undecided, length = len(sentence), count
        require(length + self.spellings.table.size < W2V_UNKNOWN and len(phrases) == len(self.spellings),
                "a result a phrase")
        cdef uint32_t *ids = <uint32_t *>malloc((2 * length + 1) * sizeof(uint32_t))
        allocated(ids != NULL)
        cdef uint32_t *tokens = ids + length
        try:
            for i in range(length):
                number = self.ids.get(sentence[i])
                ids[i] = W2V_UNKNOWN if number is None else <uint32_t>number
                tokens[i] = w2v_token_of(i)
            count = w2v_phrases_join(&self.links.table, &self.phrases.table, self.connectors, ids, length, tokens,
                    length, &undecided)
            result = []
            for i in range(count):
                at = w2v_id_of(tokens[i])
                result.append(sentence[at] if at < length else phrases[at - length])
            return result
        finally:
            free(ids)
