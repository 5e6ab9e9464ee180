/* Choosing the kernels at run time. Each of them is compiled for several instruction sets. */
#ifndef W2V_DISPATCH_H
#define W2V_DISPATCH_H

#include "search/ranking.h"
#include "train/inference.h"
#include "train/worker.h"

typedef struct {
    const char *name;
    w2v_kernel *kernel;
    w2v_merger *merge;
    w2v_scanner *scan;
    w2v_teacher *teach;
} w2v_instruction_set;

enum { W2V_MOST_INSTRUCTION_SETS = 3 };

/* Fill `sets` with those that this processor can run, fastest first, and return how many there are. */
int w2v_instruction_sets(w2v_instruction_set sets[W2V_MOST_INSTRUCTION_SETS]);

w2v_kernel w2v_kernel_avx512, w2v_kernel_avx2, w2v_kernel_neon, w2v_kernel_portable;
w2v_merger w2v_merge_avx512, w2v_merge_avx2, w2v_merge_neon, w2v_merge_portable;
w2v_scanner w2v_scan_avx512, w2v_scan_avx2, w2v_scan_neon, w2v_scan_portable;
w2v_teacher w2v_teach_avx512, w2v_teach_avx2, w2v_teach_neon, w2v_teach_portable;

#endif
