#include "phrases.h"

/* The id of the link from a prefix to a connector. A new link takes the next free id. */
static uint32_t make_link(w2v_pairs *links, uint32_t prefix, uint32_t connector)
{
    w2v_pair_slot *slot = w2v_pairs_slot(links, w2v_pair_key(prefix, connector));
    if (!slot->key)
        *slot = (w2v_pair_slot){w2v_pair_key(prefix, connector), W2V_FIRST_LINK + (int64_t)links->size++};
    return (uint32_t)slot->value;
}

size_t w2v_phrase_candidates(w2v_pairs *links, uint32_t connectors, const w2v_token *tokens, size_t count,
                             uint32_t *prefix, uint64_t *keys)
{
    size_t found = 0;
    uint32_t open = *prefix;
    for (size_t i = 0; i < count; i++) {
        uint32_t word = w2v_id_of(tokens[i]);
        if (word >= connectors) {
            keys[found] = w2v_pair_key(open, word);
            found += open != W2V_UNKNOWN;
            open = word;
        } else if (open != W2V_UNKNOWN) {
            open = make_link(links, open, word);
        }
        if (tokens[i] & W2V_ENDS_SENTENCE)
            open = W2V_UNKNOWN;
    }
    *prefix = open;
    return found;
}

size_t w2v_phrases_join(const w2v_pairs *links, const w2v_pairs *phrases, uint32_t connectors, const uint32_t *ids,
                        uint32_t words, w2v_token *tokens, size_t count, size_t *undecided)
{
    size_t written = 0, start = 0; /* `start` is where the first word of the open prefix was written */
    uint32_t open = W2V_UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        w2v_token token = tokens[i];
        uint32_t word = w2v_id_of(token) < words ? ids[w2v_id_of(token)] : W2V_UNKNOWN;
        uint32_t found = (uint32_t)w2v_pairs_get(word < connectors ? links : phrases, open, word);
        if (word < connectors) {
            open = found ? found : W2V_UNKNOWN;
        } else if (found) {
            token = w2v_token_of(words + found - 1) | (token & W2V_ENDS_SENTENCE);
            written = start;
            open = W2V_UNKNOWN;
        } else {
            start = written;
            open = word;
        }
        tokens[written++] = token;
        if (token & W2V_ENDS_SENTENCE)
            open = W2V_UNKNOWN;
    }
    *undecided = open == W2V_UNKNOWN ? 0 : written - start;
    return written;
}
