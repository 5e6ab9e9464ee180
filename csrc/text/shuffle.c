#include "shuffle.h"

#include <string.h>

#include "base/compiler.h"
#include "base/random.h"

size_t w2v_next_sentence(const w2v_token *tokens, size_t count, size_t from)
{
    for (size_t at = from; at < count; at++)
        if (tokens[at] & W2V_ENDS_SENTENCE)
            return at + 1;
    return 0;
}

uint32_t w2v_shuffle(const w2v_token *tokens, uint32_t count, bool begun, uint32_t least, uint64_t seed,
                     w2v_extent *stretches)
{
    const uint32_t start = begun ? (uint32_t)w2v_next_sentence(tokens, count, 0) : 0;
    uint32_t finish = count, found = 0;
    while (finish > start && !(tokens[finish - 1] & W2V_ENDS_SENTENCE))
        finish--;

    *stretches++ = (w2v_extent){0, start};
    /* Each new stretch trades places with a random one so far, which makes every order equally likely. */
    for (uint32_t first = start, end; first < finish; first = end, found++) {
        end = (uint32_t)w2v_next_sentence(tokens, finish, (size_t)first + least - 1);
        end = end ? end : finish;
        const uint32_t place = w2v_below(w2v_random(seed, found), found + 1);
        stretches[found] = (w2v_extent){first, end - first};
        const w2v_extent other = stretches[place];
        stretches[place] = stretches[found];
        stretches[found] = other;
    }
    stretches[found] = (w2v_extent){finish, count - finish};
    return found + 2;
}

size_t w2v_join_stretches(const w2v_token *tokens, size_t count, const w2v_extent *stretches, size_t stretch_count,
                          size_t skipped, w2v_token *joined, size_t wanted)
{
    const w2v_extent *next = stretches, *const end = stretches + stretch_count;
    while (next < end && skipped >= next->length)
        skipped -= next++->length;
    size_t done = 0;
    for (; next < end && done < wanted && (size_t)next->first + next->length <= count; next++, skipped = 0) {
        const size_t length = W2V_MIN(next->length - skipped, wanted - done);
        memcpy(joined + done, tokens + next->first + skipped, length * sizeof *tokens);
        done += length;
    }
    return done;
}
