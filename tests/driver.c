/* Runs the kernels of another processor on a problem from test_other_processors.py:
 * arrays come on standard input, and results go to standard output. */
#include <stdio.h>

#include "kernel/dispatch.h"
#include "train/huffman.h"

static void *take(size_t bytes)
{
    void *data = malloc(bytes + 1);
    if (!data || fread(data, 1, bytes, stdin) != bytes)
        exit(2);
    return data;
}

static int train(void)
{
    struct {
        int64_t words, size, tokens, ns, hs, softmax, sg, cbow_mean, left, right, negative, private_rows, plan, rated,
            seed;
        double alpha;
    } *p = take(sizeof *p);
    size_t words = (size_t)p->words, floats = words * (size_t)p->size;
    float *weights = take(3 * floats * sizeof(float)), *rates = take(3 * words * sizeof(float));
    int64_t *counts = take(words * sizeof *counts);
    w2v_block block = {take((size_t)p->tokens * sizeof(w2v_token)),
                       (uint32_t)p->tokens,
                       0,
                       (uint32_t)p->tokens,
                       (uint64_t)p->seed,
                       0,
                       p->alpha,
                       0,
                       0};

    w2v_unigram_bucket *unigram = malloc(words * sizeof *unigram);
    int32_t *children = malloc(2 * words * sizeof *children);
    int64_t *starts = malloc((words + 1) * sizeof *starts);
    uint32_t *keep = malloc(words * sizeof *keep), *points = malloc(words * words * sizeof *points);
    uint8_t *codes = malloc(words * words);
    for (size_t i = 0; i < words; i++)
        keep[i] = UINT32_MAX;
    w2v_unigram_build(counts, (uint32_t)words, 0.75, unigram);
    w2v_huffman_build(counts, (int32_t)words, children);
    w2v_huffman_measure(children, (int32_t)words, starts);
    w2v_huffman_paths(children, (int32_t)words, starts, codes, points);

    w2v_model model = {
        .words = (uint32_t)words,
        .size = (uint32_t)p->size,
        .input = weights,
        .input_rates = p->rated ? rates : NULL,
        .output_rates = p->rated ? rates + words : NULL,
        .node_rates = p->rated ? rates + 2 * words : NULL,
        .skip_gram = p->sg,
        .cbow_mean = p->cbow_mean,
        .left = (uint32_t)p->left,
        .right = (uint32_t)p->right,
        .keep = keep,
        .output = p->ns || p->softmax ? weights + floats : NULL,
        .full_softmax = p->softmax,
        .negative = p->ns ? (uint32_t)p->negative : 0,
        .sharing = 8,
        .unigram = p->ns ? unigram : NULL,
        .nodes = p->hs ? weights + 2 * floats : NULL,
        .path_starts = starts,
        .codes = codes,
        .points = points,
        .longest_path = (uint32_t)words,
    };
    w2v_worker *worker =
        w2v_worker_new(&model, KERNEL, MERGE,
                       (w2v_privacy){.rows = (uint32_t)p->private_rows, .windows = (uint32_t)p->plan, .uses = 1});
    if (!worker || !w2v_worker_load(worker, &block) || w2v_worker_run(worker, UINT64_MAX / 2))
        return 3;
    w2v_worker_flush(worker);
    fwrite(&worker->loss, sizeof worker->loss, 1, stdout);
    fwrite(weights, sizeof(float), 3 * floats, stdout);
    return 0;
}

static int search(void)
{
    struct {
        int64_t count, queries, size, topn;
    } *p = take(sizeof *p);
    size_t places = (size_t)(p->queries * p->topn);
    w2v_scan scan = {.count = (size_t)p->count, .queries = (size_t)p->queries, .size = (size_t)p->size};
    scan.vectors = take(scan.count * scan.size * sizeof(float));
    scan.norms = take(scan.count * sizeof(float));
    scan.query_vectors = take(scan.queries * scan.size * sizeof(float));
    scan.best = (w2v_best){take(places * sizeof(float)), calloc(places, sizeof(int64_t)), (size_t)p->topn};
    if (!SCAN(&scan))
        return 3;
    fwrite(scan.best.rows, sizeof(int64_t), places, stdout);
    return 0;
}

int main(int argc, char **argv) { return argc > 1 && argv[1][0] == 's' ? search() : train(); }
