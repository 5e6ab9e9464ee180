/* The tuning constants of the C core, each with its reason.
 *
 * One that is marked [results] changes the trained weights. The others change only speed or memory. Where code needs
 * something of these numbers, it says so in a static assertion, so a value that it cannot handle does not compile.
 * Numbers that follow from a file format or from arithmetic stay beside the code that explains them. */
#ifndef W2V_TUNING_H
#define W2V_TUNING_H

/* ---- Batches: the rows that are scored before any of them moves (train/batches.h) ---- */

/* [results] The most inputs and outputs in a batch. With the default window, all ten context words fit in one batch,
 * and so do the center and up to 23 negatives, or most Huffman paths. */
#define W2V_BATCH_INPUTS 10
#define W2V_BATCH_OUTPUTS 24

/* [results] The most that the learning rates of one row's steps in a batch may add up to. An output takes a step
 * towards each input, and those often point the same way, so its budget is small. A skip-gram input takes a step for
 * each output, but few of those have a large error. The last budget is for a word that is repeated in a CBOW mean.
 * Each ends in 1 so that rounding cannot cost a step when the rate divides it evenly. */
#define W2V_OUTPUT_BUDGET 0.251f
#define W2V_INPUT_BUDGET 2.501f
#define W2V_MEAN_BUDGET 0.501f

/* [results] In PV-DBOW, a tag takes the steps of several windows at once, if their rates add up to at most this. */
#define W2V_TAG_BUDGET 0.251f

/* The documents that inference takes forward together. The rows that their windows need fit in the first cache. */
#define W2V_INFERRED_TOGETHER 8

/* [results] This many repeats among a batch's worth of words make a burst (train/bursts.h). Prose has few of those. */
#define W2V_BURST_REPEATS 5

/* [results] Rates above 1 hold only while a plan's mean loss for a score is at most this. Untrained rows have the loss
 * log 2, which is 0.69, and the rest allows for chance. */
#define W2V_MOST_BOLD_LOSS 0.72

/* [results] The counters with which repeated words are found. Words that share a counter pass for one word, which
 * makes a batch smaller than it need be. With this many that is rare, and they still fit in the first cache. */
#define W2V_TALLY_SLOTS 4096

/* ---- Negatives (train/noise.h), and pairs of windows that share them (train/pairing.h) ---- */

/* [results] The windows in a span, for which negatives are drawn together. A longer span would push its negatives
 * out of the cache before their next use. */
#define W2V_SPAN_WINDOWS 256

/* [results] The fewest sets of negatives in a span, which is also the least distance between two windows that share
 * a set. Sharing between nearer windows, or among more of them, costs accuracy. */
#define W2V_FEWEST_SETS 32

/* [results] Draws are mixed in groups of this many. A rare word comes up less often, so its turns stay evenly spread. */
#define W2V_MIXED_DRAWS 16384

/* About this many negatives are drawn at once. That is a whole block's with the default settings. */
#define W2V_DRAWN_AT_ONCE 32768

/* [results] Windows train in pairs only with at most this many negatives, which is as many as a row of steps holds. */
#define W2V_MOST_PAIRED_NEGATIVES 29

/* [results] From this vector size on, pairs are faster even in plans that are shorter than a span. */
#define W2V_PAIRED_LONG_ROW 200

/* [results] Pairs take turns between this many neighbouring sets. Their windows are neighbours too, and so find most
 * of their context in the first cache. With more sets, the negatives would no longer stay there. */
#define W2V_SETS_AT_ONCE 2

/* The most pairs that use one set. Each of them prefetches that fraction of the next set. */
#define W2V_PAIRS_A_SET 4

/* ---- Plans (train/plan.h) and merging (train/merge.h) ---- */

/* [results] A plan lists about this many output rows at most, so that the list stays in the cache. */
#define W2V_PLAN_OUTPUTS 16384

/* [results] A plan holds about this much arithmetic at most, so that even with huge windows a worker soon returns to
 * Python, which can then act on Ctrl-C. */
#define W2V_PLAN_FLOPS 200000000u

/* [results, with free threads] Counting the uses of every node on every Huffman path is slow, so one path in this
 * many is counted for them all. */
#define W2V_COUNTED_PATHS 8

/* [results, with deterministic threads] The slack of a merge after a round, in units of alpha. With none, eight
 * workers lose 3 analogy points; with more, the most frequent rows swing. */
#define W2V_ROUND_SLACK 8

/* [results] Full softmax treats a score as at most this far below the highest, which keeps slow subnormal numbers
 * out of the steps. */
#define W2V_SOFTMAX_RANGE 40.0f

/* ---- Registers. Some shapes follow the number of vector registers, which is 16 or 32 (kernel/score.h, update.h) ---- */

/* [results] The outputs in a tile. Six is the center and the default five negatives. */
#define W2V_TILE 6

/* The most inputs in a tile. Their scores take three quarters of the registers. */
#define W2V_TILE_HEIGHT(registers) ((registers) / 16 + 1)

/* The registers that hold the inputs of a band. As many again hold their updates, which leaves a few for the rest. */
#define W2V_BAND_REGISTERS(registers) ((registers) / 16 * 7)

/* [results] The most inputs in a band. With more, each would have a single register, and every step that is loaded
 * would serve just one multiplication. */
#define W2V_BAND_HEIGHT(registers) ((registers) / 16 * 3)

/* The registers that hold a band of CBOW's sum. */
#define W2V_SUM_REGISTERS 14

/* [results] Rows whose size is a multiple of this all start in one or two cache sets, so they evict each other
 * unless the update takes only a few at a time. */
#define W2V_ALIASED_SIZE 512
#define W2V_ALIASED_HEIGHT 3

/* The default settings, for which the kernel has copies of its loops that are fully unrolled. */
#define W2V_USUAL_SIZE 100
#define W2V_USUAL_NEGATIVES 5

/* ---- Prefetching. Each distance is enough to outlast a cache miss; more would crowd the cache ---- */

/* The most windows that the kernel looks ahead. A longer row takes longer to train, so the kernel looks less far
 * ahead if a row fills more than the first number of registers, and less again beyond the second. */
#define W2V_PLAN_LOOKAHEAD 6
#define W2V_SHORT_ROW_REGISTERS 8
#define W2V_MEDIUM_ROW_REGISTERS 32

/* The most cache lines of a row that are asked for at once. A longer burst stalls the processor, which fetches the
 * rest of the row by itself. */
#define W2V_PREFETCH_LINES 8

#define W2V_MERGE_AHEAD 2  /* rows, when a free thread merges its private rows */
#define W2V_COPY_AHEAD 4   /* rows, when a deterministic round copies them */
#define W2V_WORDS_AHEAD 12 /* words, when many are looked up in a word table */
#define W2V_PAIRS_AHEAD 24 /* keys, when pairs of words are counted */

/* ---- Hash tables (text/words.h, text/pairs.h) ---- */

/* The slots that a word table starts with. They take 4 KB, so a table for one short sentence is cheap. */
#define W2V_FEWEST_WORD_SLOTS 256

/* A word table with fewer words than this stays in the cache, so prefetching its slots would only cost time. */
#define W2V_CACHED_WORDS 100000

/* The searches that are prefetched together when one word table is added to another. They fit in the first cache. */
#define W2V_WORDS_AT_ONCE 64

/* How full a table may get before it doubles. Beyond about this, searches take many tries. */
#define W2V_WORD_LOAD_EIGHTHS 5
#define W2V_PAIR_LOAD_TENTHS 7

/* A megabyte of prose needs about one slot for this many bytes. A table that starts so large seldom has to grow. */
#define W2V_TEXT_BYTES_A_SLOT 48

/* ---- Search (search/ranking.h, kernel/scan.h) ---- */

/* Nearly all scores are too low to rank, so this many are ruled out at once, without a division or a branch. */
#define W2V_RANK_RUN 64

/* The scores of an analogy that are made at a time, so that they are ranked while they are in the first cache. */
#define W2V_ANALOGY_RUN 512

/* The rows that are compared with two registers of queries at once. Their dot products take 12 registers. */
#define W2V_SCAN_ROWS 6

/* The bytes of rows that stay in the second cache while all the queries pass over them. */
#define W2V_SCAN_BYTES (1 << 17)

#endif
