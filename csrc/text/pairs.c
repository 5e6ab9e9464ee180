#include "pairs.h"

#include <string.h>

void w2v_pairs_add(w2v_pairs *pairs, const uint64_t *keys, const int64_t *amounts, size_t count)
{
    w2v_pairs table = *pairs;
    for (size_t i = 0; i < count; i++) {
        W2V_PREFETCH(&table.slots[w2v_pairs_home(&table, keys[W2V_MIN(i + W2V_PAIRS_AHEAD, count - 1)])]);
        w2v_pair_slot *slot = w2v_pairs_slot(&table, keys[i]);
        table.size += slot->key == 0;
        slot->key = keys[i];
        slot->value += amounts ? amounts[i] : 1;
    }
    *pairs = table;
}

void w2v_pairs_rehash(w2v_pairs *larger, const w2v_pairs *pairs)
{
    for (size_t at = 0; at < (size_t)1 << pairs->bits; at++)
        if (pairs->slots[at].key)
            *w2v_pairs_slot(larger, pairs->slots[at].key) = pairs->slots[at];
    larger->size = pairs->size;
}

size_t w2v_window_pairs(const w2v_token *tokens, size_t count, uint32_t *recent, size_t *held, size_t window,
                        uint64_t *keys)
{
    size_t found = 0, length = *held;
    for (size_t i = 0; i < count; i++) {
        uint32_t word = w2v_id_of(tokens[i]);
        if (word != W2V_UNKNOWN) {
            for (size_t j = 0; j < length; j++)
                keys[found++] = w2v_pair_key(W2V_MIN(word, recent[j]), W2V_MAX(word, recent[j]));
            length = W2V_MIN(length + 1, window);
            memmove(recent + 1, recent, (length - 1) * sizeof *recent);
            recent[0] = word;
        }
        if (tokens[i] & W2V_ENDS_SENTENCE)
            length = 0;
    }
    *held = length;
    return found;
}
