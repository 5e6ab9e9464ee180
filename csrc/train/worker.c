#include "worker.h"

static bool init_weights(w2v_weights *weights, const w2v_model *model, uint32_t private_rows)
{
    /* Words are sorted by falling count, and inner nodes by rising count. */
    uint32_t words = W2V_MIN(private_rows, model->words), nodes = W2V_MIN(private_rows, model->words - 1);
    const uint32_t inputs = w2v_has_context(model) ? words : 0;
    const size_t size = model->size;
    return w2v_replica_init(&weights->input, model->input, model->input_rates, size, 0, inputs) &&
           w2v_replica_init(&weights->tags, model->tags, model->tag_rates, size, 0, 0) &&
           w2v_replica_init(&weights->output, model->output, model->output_rates, size, 0, model->output ? words : 0) &&
           w2v_replica_init(&weights->nodes, model->nodes, model->node_rates, size, model->words - 1 - nodes,
                            model->nodes ? nodes : 0);
}

w2v_worker *w2v_worker_new(const w2v_model *model, w2v_kernel *kernel, w2v_merger *merge, w2v_privacy privacy)
{
    w2v_worker *worker = calloc(1, sizeof *worker);
    if (!worker)
        return NULL;
    worker->model = *model;
    worker->kernel = kernel;
    worker->merge = merge;
    worker->privacy = privacy;
    w2v_sigmoid_init(&worker->sigmoid);
    if (init_weights(&worker->weights, model, privacy.rows) && w2v_plan_init(&worker->plan, model, privacy.windows) &&
        w2v_scratch_init(&worker->hidden, 2, model->size) &&
        w2v_scratch_init(&worker->steps, W2V_BATCH_INPUTS, W2V_STEP_STRIDE) &&
        w2v_scratch_init(&worker->softmax, W2V_BATCH_INPUTS, model->full_softmax ? model->words + W2V_TILE_LANES : 0))
        return worker;
    w2v_worker_free(worker);
    return NULL;
}

void w2v_worker_free(w2v_worker *worker)
{
    if (!worker)
        return;
    for (int m = 0; m < W2V_MATRICES; m++)
        w2v_replica_free(&worker->weights.of[m]);
    w2v_plan_free(&worker->plan);
    free(worker->hidden.allocation);
    free(worker->steps.allocation);
    free(worker->softmax.allocation);
    free(worker);
}

bool w2v_worker_load(w2v_worker *worker, const w2v_block *block)
{
    bool ok = w2v_plan_load(&worker->plan, &worker->model, &worker->weights, block);
    worker->words += worker->plan.last - worker->plan.next;
    return ok;
}

static void merge_due_rows(w2v_worker *worker, uint32_t least_uses)
{
    const float slack = worker->privacy.slack * worker->plan.alpha;
    for (int m = 0; m < W2V_MATRICES; m++)
        w2v_replica_merge(&worker->weights.of[m], worker->merge, least_uses, slack);
}

bool w2v_worker_run(w2v_worker *worker, uint64_t flops)
{
    w2v_plan *plan = &worker->plan;
    /* An input and an output cost three multiply-adds for each float, and about a cache line's worth of overhead. */
    const uint64_t flops_per_pair = 6 * ((uint64_t)worker->model.size + W2V_LINE_FLOATS);
    for (uint64_t done = 0; plan->next < plan->last && done <= flops; done += (plan->work + 1) * flops_per_pair) {
        w2v_plan_windows(plan, &worker->model, &worker->weights, W2V_PLAN_FLOPS / flops_per_pair + 1);
        if (plan->window_count == 0)
            continue;
        const double loss_before = worker->loss;
        worker->kernel(worker);
        w2v_plan_judge(plan, &worker->model, worker->loss - loss_before);
        worker->predictions += plan->uncounted;
        merge_due_rows(worker, worker->privacy.uses);
    }
    return plan->next < plan->last;
}

void w2v_worker_flush(w2v_worker *worker) { merge_due_rows(worker, 0); }
