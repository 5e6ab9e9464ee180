# Turning words into tokens. A WordTable gives each word an id, and a token holds that id (see csrc/text/tokens.h).

from collections.abc import Iterable, Mapping

cdef extern from "text/shuffle.h" nogil:
    size_t w2v_next_sentence(const uint32_t *, size_t, size_t)
    ctypedef struct w2v_extent:
        uint32_t first, length
    uint32_t w2v_shuffle(const uint32_t *, uint32_t, bint, uint32_t, uint64_t, w2v_extent *)
    size_t w2v_join_stretches(const uint32_t *, size_t, const w2v_extent *, size_t, size_t, uint32_t *, size_t)

cdef extern from "text/tokenize.h" nogil:
    uint32_t W2V_UNKNOWN, W2V_NO_ROOM, W2V_ENDS_SENTENCE
    char W2V_INTEGER_MARK
    enum: W2V_INTEGER_BYTES, W2V_WORD_LOAD_EIGHTHS

    ctypedef struct w2v_words:
        size_t size
        int64_t *counts

    uint32_t w2v_token_of(uint32_t)
    uint32_t w2v_id_of(uint32_t)
    void w2v_tokens_translate(uint32_t *, size_t, const uint32_t *, size_t)
    void w2v_tokens_split_long(uint32_t *, size_t, size_t, size_t *)
    size_t w2v_tokens_sentences(const uint32_t *, size_t)
    void w2v_words_free(w2v_words *)
    const char *w2v_words_get(const w2v_words *, size_t, size_t *)
    uint32_t w2v_words_add(w2v_words *, const char *, size_t, int64_t)
    uint32_t w2v_words_add_integer(w2v_words *, int64_t, int64_t)
    bint w2v_words_absorb(w2v_words *, const w2v_words *, const uint8_t *, uint32_t *)
    void w2v_words_find(const w2v_words *, const w2v_words *, uint32_t *)
    void w2v_words_find_spans(const w2v_words *, const char *, const int64_t *, const int64_t *, size_t, uint32_t *)
    bint w2v_words_expect(w2v_words *, size_t)
    bint w2v_words_append(w2v_words *, const char *, size_t, int64_t)
    bint w2v_words_recount(w2v_words *, const w2v_words *, const w2v_words *, uint32_t *, size_t)
    size_t w2v_words_spell(const w2v_words *, const uint32_t *, size_t, char *)
    ptrdiff_t w2v_words_count_until(w2v_words *, const w2v_words *, const uint32_t *, size_t, size_t)
    ptrdiff_t w2v_tokenize_text(w2v_words *, const char *, size_t, uint32_t *)
    ptrdiff_t w2v_tokenize_cells(w2v_words *, const char *, const int64_t *, size_t, uint32_t *)
    ptrdiff_t w2v_tokenize_integers(w2v_words *, const int64_t *, size_t, uint32_t *)
    ptrdiff_t w2v_tokenize_strings(w2v_words *, const char *, const int64_t *, size_t, uint32_t *)

UNKNOWN = W2V_UNKNOWN
ENDS_SENTENCE = W2V_ENDS_SENTENCE
# An integer that does not fit in 64 bits is stored as its digits followed by this byte, which UTF-8 never holds.
cdef bytes LONG_INTEGER_MARK = b"\xfe"


def translate(uint32_t[::1] tokens, const uint32_t[::1] new_ids):
    with nogil:
        w2v_tokens_translate(&tokens[0], tokens.shape[0], &new_ids[0], new_ids.shape[0])


def split_long(uint32_t[::1] tokens, size_t longest, size_t open_length):
    with nogil:
        w2v_tokens_split_long(&tokens[0], tokens.shape[0], longest, &open_length)
    return open_length


def count_sentences(const uint32_t[::1] tokens):
    return w2v_tokens_sentences(&tokens[0], tokens.shape[0])


def next_sentence(const uint32_t[::1] tokens, size_t start):
    return w2v_next_sentence(&tokens[0], tokens.shape[0], start)


def shuffle(const uint32_t[::1] tokens, bint begun, uint32_t least, uint64_t seed):
    require(tokens.shape[0] < INT32_MAX and least > 0, "fewer tokens, in stretches that are not empty")
    result = np.empty((tokens.shape[0] // least + 3, 2), np.uint32)
    cdef uint32_t[:, ::1] stretches = result
    cdef uint32_t found
    with nogil:
        found = w2v_shuffle(&tokens[0], tokens.shape[0], begun, least, seed, <w2v_extent *>&stretches[0, 0])
    return result[:found]


def join_stretches(const uint32_t[::1] tokens, const uint32_t[:, ::1] stretches, Py_ssize_t first, Py_ssize_t end):
    require(stretches.shape[1] == 2 and 0 <= first <= end, "a start and a length for each stretch, and a range")
    result = np.empty(end - first, np.uint32)
    cdef uint32_t[::1] joined = result
    cdef size_t found
    with nogil:
        found = w2v_join_stretches(&tokens[0], tokens.shape[0], <const w2v_extent *>&stretches[0, 0],
                                   stretches.shape[0], first, &joined[0], end - first)
    require(found == <size_t>(end - first), "stretches that lie within the tokens, and cover the range")
    return result


def require_sentence(sentence):
    """Raise a TypeError unless iterating over `sentence` gives its tokens."""
    if isinstance(sentence, (list, tuple)):
        return
    if isinstance(sentence, (str, bytes, bytearray)) or not (isinstance(sentence, Iterable) or np.iterable(sentence)):
        advice = "Split raw text first, or pass tokenizer="
    elif isinstance(sentence, Mapping) or (hasattr(sentence, "columns") and hasattr(sentence, "shape")):
        advice = "Iterating over it gives the names of its fields, so pass the field that holds the text or tokens"
    else:
        return
    raise TypeError(f"a sentence must be a list of tokens, not a {type(sentence).__name__}: {sentence!r:.60}. {advice}")


cdef int require_offsets(const int64_t[::1] offsets, Py_ssize_t length) except -1:
    steps = np.diff(offsets, prepend=0, append=length)
    require(offsets.shape[0] > 0 and steps.min() >= 0, "rising offsets inside the text")


def find_marks(const uint8_t[::1] text, const int64_t[::1] starts, const uint8_t[::1] mark):
    require_offsets(starts, text.shape[0])
    cdef Py_ssize_t size = mark.shape[0], end = starts.shape[0] - 1, word = 0, count = 0, i, at
    # An empty mark stands before each byte that starts a character, which is each that is not 10xxxxxx.
    cdef int64_t[::1] places = np.flatnonzero(np.equal(text, mark[0]) if size else np.right_shift(text, 6) != 2)
    cdef int64_t[::1] words = np.empty_like(places)
    for i in range(places.shape[0]):
        at = places[i]
        while word < end and starts[word + 1] <= at:
            word += 1
        if word < end and starts[word] + (size == 0) <= at <= starts[word + 1] - size:
            if size < 2 or memcmp(&text[at], &mark[0], size) == 0:
                places[count], words[count] = at, word
                count += 1
    return np.asarray(places)[:count], np.asarray(words)[:count]


cdef int require_ids(tokens, size_t words) except -1:
    require(not len(tokens) or w2v_id_of(np.asarray(tokens).max()) < words, "ids in the table")


cdef class WordTable:
    cdef w2v_words table

    def __dealloc__(self):
        w2v_words_free(&self.table)

    def __len__(self):
        return self.table.size

    def __reduce__(self):
        return WordTable.unpack, self.pack()

    def pack(self):
        cdef size_t i, length
        cdef const char *word
        cdef int64_t[::1] offsets = np.zeros(self.table.size + 1, np.int64)
        for i in range(self.table.size):
            w2v_words_get(&self.table, i, &length)
            offsets[i + 1] = offsets[i] + length
        word = w2v_words_get(&self.table, 0, &length) if self.table.size else <const char *>""
        return np.frombuffer(word[:offsets[self.table.size]], np.uint8), np.asarray(offsets), self.counts()

    @staticmethod
    def unpack(text, offsets, const int64_t[::1] counts):
        cdef WordTable words = WordTable()
        allocated(w2v_words_expect(&words.table, counts.shape[0] * 8 // W2V_WORD_LOAD_EIGHTHS + 8))
        words.encode_strings(text, offsets)
        require(len(words) == counts.shape[0] == len(offsets) - 1, "distinct words, each with a count")
        if counts.shape[0]:
            memcpy(words.table.counts, &counts[0], counts.shape[0] * sizeof(int64_t))
        return words

    def counts(self):
        cdef int64_t[::1] counts = np.empty(self.table.size, np.int64)
        if self.table.size:
            memcpy(&counts[0], self.table.counts, self.table.size * sizeof(int64_t))
        return np.asarray(counts)

    cdef object key(self, size_t i):
        """The str or int that has the id `i`."""
        cdef size_t length
        cdef int64_t value
        cdef const char *word = w2v_words_get(&self.table, i, &length)
        if length == W2V_INTEGER_BYTES and word[length - 1] == W2V_INTEGER_MARK:
            memcpy(&value, word, sizeof(value))
            return value
        if length and word[length - 1] == (<const char *>LONG_INTEGER_MARK)[0]:
            return int(word[:length - 1])
        return PyUnicode_DecodeUTF8(word, length, "surrogatepass")

    def keys(self, ids=None):
        cdef const int64_t[::1] chosen = np.arange(len(self),
                dtype=np.int64) if ids is None else np.ascontiguousarray(ids, np.int64)
        cdef Py_ssize_t i
        for i in range(chosen.shape[0]):
            require(<size_t>chosen[i] < self.table.size, "ids in the table")
        return [self.key(chosen[i]) for i in range(chosen.shape[0])]

    def look_up(self, mapping):
        cdef size_t i
        cdef uint32_t[::1] ids = np.empty(self.table.size, np.uint32)
        find, unknown = mapping.get, UNKNOWN
        for i in range(self.table.size):
            ids[i] = find(self.key(i), unknown)
        return np.asarray(ids)

    def unknown_numbers(self, const uint32_t[::1] rows):
        """The keys whose entry in `rows` is UNKNOWN, and that are ints or text that ends in a digit."""
        require(rows.shape[0] == len(self), "a row for each word")
        cdef size_t i, length
        cdef const char *word
        cdef unsigned char last
        found = []
        for i in range(self.table.size):
            if rows[i] == W2V_UNKNOWN:
                word = w2v_words_get(&self.table, i, &length)
                last = word[length - 1] if length else 0
                if c'0' <= last <= c'9' or last >= 0xFE:  # the two marks of an integer are 0xFE and 0xFF
                    found.append(self.key(i))
        return found

    cdef uint32_t add(self, key, int64_t count) except? 0xFFFFFFFF:
        """Add `count` to the count of a key, which may be new, and return its id."""
        cdef Py_ssize_t length
        cdef const char *text
        cdef bytes spelled = None
        cdef uint32_t number = W2V_NO_ROOM
        if isinstance(key, str):
            try:
                text = PyUnicode_AsUTF8AndSize(key, &length)
                number = w2v_words_add(&self.table, text, length, count)
            except UnicodeEncodeError:
                spelled = key.encode("utf-8", "surrogatepass")
        else:
            try:
                number = w2v_words_add_integer(&self.table, operator.index(key), count)
            except OverflowError:
                spelled = b"%d" % key + LONG_INTEGER_MARK
            except TypeError:
                raise TypeError(f"a token must be a str or an int, not {type(key).__name__}: {key!r:.60}") from None
        if spelled is not None:
            number = w2v_words_add(&self.table, spelled, len(spelled), count)
        allocated(number != W2V_NO_ROOM)
        return number

    def add_counts(self, counts):
        return np.array([self.add(key, count) for key, count in counts], np.uint32)

    def absorb(self, WordTable part not None, const uint8_t[::1] chosen=None):
        require(part is not self and (chosen is None or chosen.shape[0] == len(part)),
                "another table, and a flag a word")
        cdef uint32_t[::1] ids = np.empty(len(part), np.uint32)
        cdef const uint8_t *flags = NULL
        if chosen is not None:
            flags = &chosen[0]
        cdef bint done
        with nogil:
            done = w2v_words_absorb(&self.table, &part.table, flags, &ids[0])
        allocated(done)
        return np.asarray(ids)

    def count_until(self, WordTable part not None, const uint32_t[::1] tokens, size_t limit):
        require(part is not self, "another table")
        cdef ptrdiff_t counted
        with nogil:
            counted = w2v_words_count_until(&self.table, &part.table, &tokens[0], tokens.shape[0], limit)
        allocated(counted >= 0)
        return counted

    def spell(self, const uint32_t[::1] tokens):
        require_ids(tokens, self.table.size)
        cdef uint8_t[::1] text = np.empty(w2v_words_spell(&self.table, &tokens[0], tokens.shape[0], NULL), np.uint8)
        with nogil:
            w2v_words_spell(&self.table, &tokens[0], tokens.shape[0], <char *>&text[0])
        return np.asarray(text).data

    def encode_text(self, str text not None):
        cdef Py_ssize_t length, count
        cdef const char *start = PyUnicode_AsUTF8AndSize(text, &length)
        cdef uint32_t[::1] tokens = np.empty((length + 1) // 2, np.uint32)
        with nogil:
            count = w2v_tokenize_text(&self.table, start, length, &tokens[0])
        allocated(count >= 0)
        return np.asarray(tokens)[:count]

    def encode_cells(self, const uint8_t[::1] text, const int64_t[::1] offsets):
        require_offsets(offsets, text.shape[0])
        cdef Py_ssize_t cells = offsets.shape[0] - 1, count
        cdef uint32_t[::1] tokens = np.empty((offsets[cells] - offsets[0] + cells) // 2, np.uint32)
        with nogil:
            count = w2v_tokenize_cells(&self.table, <const char *>&text[0], &offsets[0], cells, &tokens[0])
        allocated(count >= 0)
        return np.asarray(tokens)[:count]

    def encode_integers(self, const int64_t[::1] values):
        cdef uint32_t[::1] tokens = np.empty(values.shape[0], np.uint32)
        cdef ptrdiff_t count
        with nogil:
            count = w2v_tokenize_integers(&self.table, &values[0], values.shape[0], &tokens[0])
        allocated(count >= 0)
        return np.asarray(tokens)

    def encode_strings(self, const uint8_t[::1] text, const int64_t[::1] offsets):
        require_offsets(offsets, text.shape[0])
        cdef uint32_t[::1] tokens = np.empty(offsets.shape[0] - 1, np.uint32)
        cdef ptrdiff_t count
        with nogil:
            count = w2v_tokenize_strings(&self.table, <const char *>&text[0], &offsets[0], tokens.shape[0], &tokens[0])
        allocated(count >= 0)
        return np.asarray(tokens)

    def find_spans(self, const uint8_t[::1] text, const int64_t[::1] starts, const int64_t[::1] ends):
        require(starts.shape[0] == ends.shape[0], "an end for each start")
        cdef uint32_t[::1] ids = np.empty(starts.shape[0], np.uint32)
        cdef Py_ssize_t i
        for i in range(starts.shape[0]):
            if not 0 <= starts[i] <= ends[i] <= text.shape[0]:
                require(False, "spans inside the text")
        with nogil:
            w2v_words_find_spans(&self.table, <const char *>&text[0], &starts[0], &ends[0], ids.shape[0], &ids[0])
        return np.asarray(ids)

    def encode_sentences(self, sentences, Py_ssize_t enough):
        cdef uint32_t[::1] tokens = np.empty(1024, np.uint32)
        cdef Py_ssize_t count = 0, first, seen = 0
        for sentence in sentences:
            if not isinstance(sentence, list):
                sentence = sentence.tolist() if isinstance(sentence, np.ndarray) else sentence
                require_sentence(sentence)
            first = count
            for key in sentence:
                if count == tokens.shape[0]:
                    tokens = np.concatenate([tokens, np.empty(3 * count, np.uint32)])
                    PyErr_CheckSignals()
                tokens[count] = w2v_token_of(self.add(key, 1))
                count += 1
            if count > first:
                tokens[count - 1] |= W2V_ENDS_SENTENCE
            seen += 1
            if count + seen >= enough:
                break
        return np.asarray(tokens)[:count], seen
