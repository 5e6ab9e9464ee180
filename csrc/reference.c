/* word2vec on one page. Read this first: the rest of csrc/ computes the same thing, faster.
 *
 * Each word has an input row x. A prediction takes a hidden vector h, which is one context word's x (skip-gram) or
 * the mean of all of them (CBOW), and asks some output rows y a yes-or-no question about the word in the center.
 * The answer is sigmoid(h . y), and one step of gradient descent moves both h and y towards the right one.
 *
 * This loop makes one prediction at a time, and shares nothing between two of them. It is not part of the package:
 * tests/plain_loop.py compiles it, and the tests hold the real kernel's weights and loss near its own. */
#include <math.h>
#include <stdint.h>

typedef struct {
    int64_t size, window, negative, skip_gram;
    float *input, *output, *nodes; /* a row of `size` floats for each word, or for each inner node of the tree */
    const int32_t *noise;          /* the unigram table, which lists each word as often as it should be drawn */
    int64_t noise_size;
    const int64_t *path_starts; /* word w's Huffman path is [path_starts[w], path_starts[w + 1]) of these two: */
    const uint32_t *points;     /* the nodes on it, */
    const uint8_t *codes;       /* and the branch that it takes at each */
    uint64_t random;
    double loss, predictions;
    float context; /* the number of words in the hidden vector of the prediction under way */
} plain_model;

static int64_t draw_below(plain_model *m, int64_t bound)
{
    m->random = m->random * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)(m->random >> 33) % bound;
}

static float dot(const plain_model *m, const float *a, const float *b)
{
    float sum = 0;
    for (int64_t i = 0; i < m->size; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Move `output` towards the answer `label`, and add the step that `hidden` should take to `change`. */
static void ask(plain_model *m, const float *hidden, float *change, float *output, int label, float alpha)
{
    const float score = dot(m, hidden, output), error = (float)label - 1 / (1 + expf(-score));
    m->loss += fminf(-logf(1 - fabsf(error)), 8);
    if (fabsf(score) >= 8) /* So large a score comes from long rows. A step past zero would make them longer. */
        alpha = fminf(alpha, fabsf(score) / (dot(m, hidden, hidden) + m->context * dot(m, output, output)));
    for (int64_t i = 0; i < m->size; i++) {
        change[i] += alpha * error * output[i];
        output[i] += alpha * error * hidden[i];
    }
}

/* The mean of the words [first, end), leaving out the center, predicts the center. */
static void predict(plain_model *m, const int32_t *first, const int32_t *end, const int32_t *center, float alpha)
{
    float hidden[m->size], change[m->size];
    m->context = (float)(end - first - (first <= center && center < end));
    for (int64_t i = 0; i < m->size; i++)
        hidden[i] = change[i] = 0;
    for (const int32_t *word = first; word < end; word++)
        for (int64_t i = 0; word != center && i < m->size; i++)
            hidden[i] += m->input[*word * m->size + i] / m->context;

    /* Hierarchical softmax asks each node on the center's path which way the path goes. */
    for (int64_t at = m->path_starts[*center]; m->nodes && at < m->path_starts[*center + 1]; at++)
        ask(m, hidden, change, m->nodes + m->points[at] * m->size, 1 - m->codes[at], alpha);

    /* Negative sampling asks the center's own row, and those of some noise words, whether they are the center. */
    for (int64_t n = 0; m->negative && n <= m->negative; n++) {
        const int32_t word = n == 0 ? *center : m->noise[draw_below(m, m->noise_size)];
        if (n == 0 || word != *center)
            ask(m, hidden, change, m->output + word * m->size, n == 0, alpha);
    }

    for (const int32_t *word = first; word < end; word++)
        for (int64_t i = 0; word != center && i < m->size; i++)
            m->input[*word * m->size + i] += change[i];
    m->predictions++;
}

/* Train on one sentence, from which rare words have been dropped and frequent ones subsampled. */
void plain_train(plain_model *m, const int32_t *words, int64_t length, float alpha)
{
    for (int64_t center = 0; length > 1 && center < length; center++) {
        const int64_t reach = 1 + draw_below(m, m->window);
        const int64_t first = center > reach ? center - reach : 0;
        const int64_t end = center + reach < length ? center + reach + 1 : length;
        if (!m->skip_gram)
            predict(m, words + first, words + end, words + center, alpha);
        for (int64_t at = first; m->skip_gram && at < end; at++)
            if (at != center)
                predict(m, words + at, words + at + 1, words + center, alpha);
    }
}
