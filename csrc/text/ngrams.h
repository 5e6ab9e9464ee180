/* A word's character n-grams, cut and hashed as fastText does, and the rows of the buckets that they fall in. */
#ifndef W2V_NGRAMS_H
#define W2V_NGRAMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The 32-bit FNV-1a hash of some bytes, except that each byte is widened with its sign. fastText began that way by
 * accident, and every published model depends on it for words that are not ASCII. */
uint32_t w2v_ngram_hash(const uint8_t *text, size_t length);

/* Cut a word, in UTF-8 and already between '<' and '>', into its n-grams of min_n to max_n characters, and return how
 * many there are. They come in the order of their starts, the shortest first. A bracket alone is not an n-gram.
 * `hashes` receives each one's hash, and `spans` its first byte and the byte after its last. Either may be NULL. */
size_t w2v_cut_ngrams(const uint8_t *text, size_t length, size_t min_n, size_t max_n, uint32_t *hashes, int64_t *spans);

/* A hash table from a bucket to its row, which is its place in `buckets`. A slot holds a row plus one, or 0 if it is
 * free. `slot_count` is a power of two, and more than the rows that there will be. */
typedef struct {
    uint32_t *slots, *buckets;
    size_t slot_count, rows;
} w2v_bucket_table;

/* Replace each bucket in `values` by its row. One that has no row takes the next if `add` is set, for which
 * `table->buckets` must have room. Otherwise it becomes W2V_UNKNOWN. */
void w2v_find_bucket_rows(w2v_bucket_table *table, uint32_t *values, size_t count, bool add);

#endif
