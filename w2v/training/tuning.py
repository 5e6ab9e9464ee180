"""The numbers that tune training on the Python side, each with its reason.

"Changes results" marks those that alter the vectors which a given seed produces. The others alter only speed, memory,
or when an error is raised. Other modules read them as `tuning.NAME`, so an experiment can set them here at run time.
"""

# A rate for each row, while `alpha` is unset (see rates.py). All of these change results.

CBOW_BOOSTS = (8000, 12, 2), (8000, 12, 1)
"""For inputs and for outputs: a row that takes u steps has the rate sqrt(first / u), held between 1 and the second, and
then multiplied by the third. That is less for outputs, because shared negatives shake them."""
SKIP_GRAM_BOOSTS = (2200, 6, 1), (2200, 6, 1)
"""Skip-gram takes more steps for each word, so it needs less. More would help item logs, and lose on SimLex-999."""
SKIP_GRAM_PART_BOOSTS = (1200, 6, 1), (2000, 8, 1)
"""For words made of parts. With higher rates, rare words would overshoot, and their parts would pass that on."""
TREE_BOOSTS = (300, 3, 2), (1000, 4, 1)
"""With hierarchical softmax, a rare word learns from the nodes that it shares with others, so it needs less."""
SKIP_GRAM_PART_TREE_BOOSTS = (300, 3, 1), (1000, 4, 1)
"""For skip-gram with both parts and hierarchical softmax."""
BOOSTED_INPUTS, BOOSTED_OUTPUTS = 10, 6
"""Skip-gram's highest boosts are for windows of up to so many inputs and outputs, and fall in proportion beyond that.

Otherwise new inputs and new outputs would lengthen each other from one window to the next, and diverge.
"""
LARGEST_RARE_SHARE = 1 / 200
"""A word that makes up more of the corpus than this is not rare, however few steps it takes."""
EVEN_UNKNOWN_SHARE, EVEN_SPREAD = 0.01, 1000
"""In an even corpus, at most the first share of the tokens is left out as rare, and no word is more than the second
number of times as common as the median word. Text fails one test or the other, whatever `min_count` is."""
SPARSE_STEPS = 200
"""If the median word of an even corpus takes more steps than this, all rates fall in proportion."""
SETTLED_STEPS, LEAST_RATE = 1000, 1 / 3
"""Rates fall below 1 only while the median word's steps add up to the first number, and not below the second."""

# Blocks. A block is the stretch of the corpus that one worker takes at a time.

SMALLEST_BLOCK = 1 << 12
"""Tokens. With fewer, handing a block to a thread takes a noticeable share of its time. Changes results."""
LARGEST_BLOCK = 1 << 16
"""Tokens. This many take some milliseconds, so a longer block would save nothing. Changes results."""
BLOCKS_A_WORKER = 16
"""Blocks are sized to give each worker this many in a pass, so that all finish at about one time. Changes results."""
MARGIN, MARGIN_A_WINDOW_WORD = 256, 32
"""A block sees the first number of tokens beyond each end, and the second more for each word of the window.

That fills a window which reaches across the cut, even after heavy subsampling. Changes results.
"""

# Negatives.

SHARING = (8, 4, 2)
"""How many windows may use the same negatives, in order of preference. More is faster. Changes results."""
FEWEST_DRAWS = 40
"""Windows share negatives only as far as the average word is still drawn this often in an epoch.

With fewer draws, a word takes its steps as a negative in a few bursts, which costs accuracy. Changes results.
"""

# Free threads. Each keeps private copies of the most used rows, which would otherwise bounce between the cores' caches,
# and merges its changes into the shared rows from time to time.

FEWEST_BLOCKS = 4
"""A short pass uses only as many threads as get this many blocks each.

With fewer, some threads would still be training at a high learning rate as the pass ends. Changes results.
"""
MOST_PRIVATE_WORKERS = 64
"""The most workers whose merging is tested in lock step. More than this keep no private rows. Changes results."""
PRIVATE_ROWS, FEWEST_PRIVATE_ROWS = 1024, 32
"""The workers divide the first number among them, and each gets at least the second.

A worker copies that many rows, and looks for rows to merge after at least that many windows. More workers must keep
less to themselves: with 512 rows each, 64 workers lose 5 points on analogies. Changes results.
"""
MOST_UNSEEN_WINDOWS, TOKENS_AN_UNSEEN_WINDOW = 16384, 1024
"""In a long pass, the workers together may train on more windows between two looks: one for so many of its tokens, up
to the first number. Longer plans prefetch better, and let CBOW train in pairs. Skip-gram with hierarchical softmax
is left out, as `threads.new_worker` explains. Changes results."""
MOST_PRIVATE_FLOATS = 1 << 18
"""A worker's copies of one matrix take at most 1 MB, so that they stay in its core's cache. Changes results."""
USES_BEFORE_MERGING = 64
"""A private row is merged after this many uses, divided by the number of workers.

Merging a quarter as often would save 2% of the time, and lose about a point on analogies. Changes results.
"""
TOKENS_A_USE = 1 << 15
"""A pass waits for at most one use per this many tokens, or a row would be stale for most of it. Changes results."""
THREAD_SLACK = 128
"""The slack of a merge, in units of alpha, is this divided by the number of workers.

Two workers' changes to a row add up in full while their dot product is well under the slack. Beyond it, the part in
which they agree counts only once. More slack lets the most used rows swing. Changes results.
"""
BLOCKS_A_TURN = 8
"""A thread takes this many blocks of a stored corpus before it reports to the calling thread, which takes 0.1 ms."""
TURNS_QUEUED = 4
"""Turns that wait beyond two for each thread, so that no thread waits for the corpus to be read."""
FLOPS_BETWEEN_CHECKS = 10**9
"""The kernel returns after about this much arithmetic, a fraction of a second, so that Ctrl-C is noticed."""

# Deterministic rounds. In a round, each worker trains on one short block, and then their copies of rows are merged.

SHORTEST_ROUND, LONGEST_ROUND = 256, 8192
"""A worker's tokens in a round. Long rounds wait and copy less, and short ones keep copies fresh. Changes results."""
FEWEST_ROUNDS = 256
"""Within those limits a pass has this many rounds, so that no copy is stale for much of it. Changes results."""

# Words made of parts. Their vectors are composed once for each stretch of the corpus (see csrc/train/stretch.h).

SHORTEST_STRETCH, LONGEST_STRETCH = 1 << 9, 1 << 18
"""Tokens. In a long stretch each word is composed for more of its tokens, which saves time. Changes results."""
FEWEST_STRETCHES = 128
"""Within those limits a pass has this many stretches, so that words soon learn from each other. Changes results."""
PULL = 0.25
"""One step at the learning rate α is taken to correct this many times α of a word's error. Changes results.

A higher figure damps shared parts more. With 2, n-grams lose about four points on analogies.
"""
CROWDED_PULL = 2
"""The same for attributes. Their rows place new items better when they are damped this much. Changes results."""
STIFFNESS = 8
"""An error that all words share is corrected this many times faster than `PULL` says. Changes results."""
MOST_LOAD = 1
"""A part corrects an error that its words share at most this many times over in a stretch. Changes results."""
SPANS_A_THREAD = 4
"""A stretch's words are composed in this many ranges for each thread, so that the threads finish together."""

# Ray. Each worker has a whole copy of the weights, and after each round they exchange the rows that are due.

RAY_ROUNDS, MOST_RAY_ROUNDS = 4, 64
"""The rounds in an epoch are the first number times the square of the workers, up to the second.

More workers need more, since each sees less of the training. With half as many, four lose a point more on analogies.
Changes results.
"""
FEWEST_RAY_ROUND_TOKENS = 4096
"""A round has at least this many tokens, or the calls would take longer than the training. Changes results."""
UNSEEN_USES = 16
"""How often a row may be used, by all workers together, before it is due for an exchange. Changes results."""
MOST_MATRICES_EXCHANGED, CHEAP_ROWS = 4, 1 << 20
"""An epoch exchanges a matrix at most the first number of times over, unless that is fewer rows than the second.

This bounds the traffic however long the corpus is. Changes results.
"""
UNSEEN_GROWTH = 1.25
"""`UNSEEN_USES` grows by this factor until the traffic is within that bound. Changes results."""
RAY_SLACK = 20
"""The slack of a merge, in units of a row's learning rate, as `THREAD_SLACK` explains. Changes results."""
FEW_RAY_WORKERS = 8
"""Fewer workers cannot overshoot by much, so `UNSEEN_USES` and `RAY_SLACK` grow in proportion. Changes results."""
RAY_ROUNDS_AHEAD = 2
"""The driver submits this many rounds ahead, so that the workers never wait for it."""
RAY_START_SECONDS = 300
"""How long a cluster has to find room for the workers, which may mean starting a machine."""
MOST_RAY_ATTEMPTS = 5
"""If workers die this often in one step, the cause is unlikely to go away, so the run fails."""

# Noticing that training has diverged.

LARGEST_WEIGHT = 1000
"""The weights of useful vectors are below about 10. Beyond this, every score is off the sigmoid's table."""
WATCHED_ROWS = 64
"""Divergence shows in the rows that are used most, so at ordinary rates only this many of each matrix are read."""
HUGE_ALPHA = 0.5
"""Above this learning rate, one step can throw a rare row far out, so every row is read."""

# Scoring sentences.

TOKENS_SCORED_AT_ONCE = 1 << 16
"""`score` copies the rows that about this many tokens need. More would copy less often, and hold more memory."""
LOGITS_AT_ONCE = 1 << 20
"""With the full softmax, `score` holds this many scores of words at a time, which is 4 MB."""

# Documents (see documents.py).

DBOW_TAG_RATES, DM_TAG_RATES = (500, 0.5, 4), (1_000_000, 1, 8)
"""A tag that is trained on t tokens has the rate sqrt(first / t), held between the second and the third.

In PV-DM the tag is one of a window's inputs, and the third number is multiplied by how many those are. There the tags
and the words compete to explain a document's topic, and at equal rates the words win, because they come up in many
documents. Changes results.
"""
DM_WORD_RATE = 0.5
"""PV-DM multiplies the rates of words, as inputs and as outputs, by this. Changes results.

Together with the tags' rates, that raises a classifier's accuracy on Reuters R8 from 75 to 89. Higher rates for tags
would gain little more, and would cost the word vectors much.
"""
DBOW_INFERENCE_RATE = 0.5
"""Inference in PV-DBOW multiplies a tag's rate by this. Changes results.

In training the outputs start at zero, so a tag's early steps are short. In inference they have their full length from
the start, and at the same rate the vector would come out longer and noisier than the trained ones.
"""
INFERRED_A_BATCH = 1 << 18
"""The tokens times the epochs that a thread infers at a time, which takes it a few hundredths of a second."""
