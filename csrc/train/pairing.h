/* An order for a plan's windows: set by set, and two at a time, so that their negatives stay in the
 * cache and in registers. kernel/pair.h trains a pair. */
#ifndef W2V_PAIRING_H
#define W2V_PAIRING_H

#include "noise.h"
#include "window.h"

/* The windows of a pair are at least 32 apart, or 64 if they are wide. With this limit, they never overlap. */
enum { W2V_MOST_PAIRED_NEGATIVES = 29 };
enum { W2V_PAIRS_A_SET = 4, W2V_USUAL_NEGATIVES = 5 };

/* For plans of so many `windows`. */
bool w2v_pairs_pay(const w2v_model *model, uint32_t windows);

/* Reorder and mark `count` windows of one span, which follow the block's first `planned`. */
void w2v_pair_windows(w2v_window *windows, uint32_t count, const w2v_noise *noise, uint32_t planned,
                      const w2v_model *model);

#endif
