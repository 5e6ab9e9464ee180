/* Deterministic training. In a round each worker trains on one block, and no row is written by two.
 *
 * A block's rows are known before any arithmetic. A row that only one worker uses is trained in
 * place; each worker that shares one trains a copy, and the copies are merged in the workers' order.
 * The steps below run for all workers at once, and each must end everywhere before the next begins,
 * except that the next round's load and survey may overlap a merge. */
#ifndef W2V_ROUNDS_H
#define W2V_ROUNDS_H

#include "worker.h"

/* Note the rows that the loaded block uses. Returns false if memory ran out. */
bool w2v_round_survey(w2v_worker *worker);

/* Give team[member] private copies of the rows that another worker uses too, after which it can run its block.
 * Returns false if memory ran out. */
bool w2v_round_separate(w2v_worker *const *team, uint32_t workers, uint32_t member);

/* Merge the whole team's copies into the model. Each member does this for its own share of the rows. */
void w2v_round_merge(w2v_worker *const *team, uint32_t workers, uint32_t member, float alpha);

#endif
