#include "kit/queue.h"

#include "kit/outcomes.h"

typedef struct save_job {
    svk_outcome outcome; /* First, so that a finished job can become one. It names the slot. */
    struct save_job *next;
    svk_queue *queue;
    svk_request request;
    svk_snapshot snapshot;
} save_job;

struct svk_queue {
    const svk_env *env;
    svk_slots *slots;
    savekit_executor executor;
    svk_thread *thread;

    /* The monitor guards the rest. */
    svk_monitor *monitor;
    save_job *waiting, *running;
    svk_outcomes outcomes;
    /* Memory of finished snapshots: one for the next, and one for when that overtakes another. */
    svk_snapshot spares[2];
    size_t spare_count;
    size_t finished; /* Jobs since the queue was last idle. */
    float fraction;  /* Of the running one. */
    bool submitted;  /* The executor has a call that has not returned. */
    bool closing;
};

svk_queue *svk_queue_open(const svk_env *env, svk_slots *slots, savekit_executor executor) {
    svk_queue *queue = svk_allocate(env, sizeof *queue);
    svk_monitor *monitor = queue ? svk_monitor_open(env) : NULL;
    if (!monitor) {
        svk_free(env, queue);
        return NULL;
    }
    *queue = (svk_queue){.env = env, .slots = slots, .executor = executor, .monitor = monitor};
    queue->outcomes = (svk_outcomes){env, slots, NULL};
    return queue;
}

static void report_fraction(void *context, float fraction) {
    svk_queue *queue = context;
    svk_monitor_enter(queue->monitor);
    queue->fraction = fraction;
    svk_monitor_leave(queue->monitor);
}

static bool write_job_snapshot(void *context, const svk_stamp *stamp, svk_sink *sink,
                               savekit_result *result) {
    save_job *job = context;
    svk_progress progress = {report_fraction, job->queue};
    return svk_snapshot_write(job->queue->env, &job->snapshot, stamp, sink, &progress, result);
}

/* ---- Inside the monitor ---- */

static void recycle_snapshot(svk_queue *queue, svk_snapshot *snapshot) {
    if (queue->spare_count < SVK_COUNT(queue->spares)) {
        queue->spares[queue->spare_count++] = *snapshot;
    } else {
        svk_snapshot_free(queue->env, snapshot);
    }
}

static void conclude_job(svk_queue *queue, save_job *job) {
    recycle_snapshot(queue, &job->snapshot);
    (void)svk_result_end(&job->outcome.result, job->outcome.result.slot);
    svk_outcomes_add(&queue->outcomes, &job->outcome);
}

/* Runs the next job if none is running, or else waits for a change. */
static void work_or_wait(svk_queue *queue) {
    save_job *job = queue->waiting;
    if (!job || queue->running) {
        svk_monitor_wait(queue->monitor);
        return;
    }
    queue->waiting = job->next;
    queue->running = job;
    svk_monitor_leave(queue->monitor);

    savekit_result result = job->outcome.result;
    (void)svk_slots_commit(queue->slots, &job->request, &result);

    svk_monitor_enter(queue->monitor);
    SVK_ASSERT(queue->running == job);
    job->outcome.result = result;
    queue->running = NULL;
    queue->fraction = 0;
    queue->finished = queue->waiting ? queue->finished + 1 : 0;
    conclude_job(queue, job);
    svk_monitor_wake(queue->monitor);
}

static bool job_is_for(const save_job *job, const char *slot) {
    return job && (!slot || strcmp(job->outcome.result.slot, slot) == 0);
}

/* The link to the first waiting job for the slot, or the end of the list. */
static save_job **waiting_link(svk_queue *queue, const char *slot) {
    save_job **link = &queue->waiting;
    while (*link && !job_is_for(*link, slot)) {
        link = &(*link)->next;
    }
    return link;
}

/* Where a new job goes: in place of the slot's last one if on the same branch, or at the end. */
static save_job **link_for(svk_queue *queue, const save_job *job) {
    save_job **last = NULL;
    save_job **link = &queue->waiting;
    for (; *link; link = &(*link)->next) {
        last = job_is_for(*link, job->outcome.result.slot) ? link : last;
    }
    svk_lineage own = job->request.stamp.lineage;
    if (last && svk_same_playthrough((*last)->request.stamp.lineage, own) &&
        (*last)->request.stamp.lineage.branch == own.branch) {
        return last;
    }
    return link;
}

/* ---- Outside it ---- */

static void serve_until_closed(void *argument) {
    svk_queue *queue = argument;
    svk_monitor_enter(queue->monitor);
    while (!queue->closing) {
        work_or_wait(queue);
    }
    svk_monitor_leave(queue->monitor);
}

static void serve_until_idle(void *argument) {
    svk_queue *queue = argument;
    svk_monitor_enter(queue->monitor);
    while (queue->waiting) {
        work_or_wait(queue);
    }
    queue->submitted = false;
    svk_monitor_wake(queue->monitor);
    svk_monitor_leave(queue->monitor);
}

static void dispatch_job(svk_queue *queue, save_job *job) {
    svk_monitor_enter(queue->monitor);
    save_job **link = link_for(queue, job);
    save_job *overtaken = *link;
    *link = job;
    if (overtaken) {
        job->next = overtaken->next;
        svk_set_failure(&overtaken->outcome.result, SAVEKIT_SUPERSEDED,
                        "a later save took this one's place");
        conclude_job(queue, overtaken);
    }
    bool submit = queue->executor.submit && !queue->submitted;
    queue->submitted = queue->submitted || submit;
    svk_monitor_wake(queue->monitor);
    svk_monitor_leave(queue->monitor);

    if (submit) {
        queue->executor.submit(serve_until_idle, queue, queue->executor.user);
    } else if (!queue->executor.submit && !queue->thread) {
        queue->thread = svk_thread_start(queue->env, serve_until_closed, queue);
        if (!queue->thread) {
            serve_until_idle(queue);
        }
    }
}

bool svk_queue_add(svk_queue *queue, const svk_request *request, svk_model *model,
                   savekit_source state, savekit_result *result) {
    save_job *job = svk_allocate_zeroed(queue->env, 1, sizeof *job);
    if (!job) {
        return svk_no_memory(result);
    }
    svk_monitor_enter(queue->monitor);
    if (queue->spare_count) {
        job->snapshot = queue->spares[--queue->spare_count];
    }
    svk_monitor_leave(queue->monitor);

    if (!svk_snapshot_take(model, state, SVK_STRICT, &job->snapshot, result)) {
        svk_monitor_enter(queue->monitor);
        recycle_snapshot(queue, &job->snapshot);
        svk_monitor_leave(queue->monitor);
        svk_free(queue->env, job);
        return false;
    }
    result->format = job->snapshot.format;
    result->version = job->snapshot.version;
    result->playthrough = request->stamp.lineage.playthrough;
    job->outcome.result = *result;
    job->queue = queue;
    job->request = *request;
    job->request.content = (svk_content){write_job_snapshot, job};
    dispatch_job(queue, job);
    return true;
}

void svk_queue_finish(svk_queue *queue, const char *slot) {
    if (svk_slots_one_call_at_a_time(queue->slots)) {
        slot = NULL;
    }
    svk_monitor_enter(queue->monitor);
    while (job_is_for(queue->running, slot) || *waiting_link(queue, slot)) {
        if (queue->thread) {
            svk_monitor_wait(queue->monitor);
        } else {
            /* The engine's workers may be waiting for this very thread. */
            work_or_wait(queue);
        }
    }
    svk_monitor_leave(queue->monitor);
}

bool svk_queue_collect(svk_queue *queue, savekit_result *outcome) {
    svk_monitor_enter(queue->monitor);
    bool taken = svk_outcomes_take(&queue->outcomes, outcome);
    svk_monitor_leave(queue->monitor);
    return taken;
}

bool svk_queue_busy(svk_queue *queue, float *progress) {
    svk_monitor_enter(queue->monitor);
    size_t left = queue->running != NULL;
    for (const save_job *job = queue->waiting; job; job = job->next) {
        left++;
    }
    bool busy = left || svk_outcomes_awaiting(&queue->outcomes);
    *progress =
        left ? ((float)queue->finished + queue->fraction) / (float)(queue->finished + left) : 1;
    svk_monitor_leave(queue->monitor);
    return busy;
}

void svk_queue_persist(svk_queue *queue, savekit_result *result) {
    bool wanted = result->status == SAVEKIT_OK;
    svk_outcome *outcome = svk_allocate_zeroed(queue->env, 1, sizeof *outcome);
    if (!outcome) {
        result->rescued = false;
        if (wanted) {
            svk_set_failure(result, SAVEKIT_UNCONFIRMED,
                            "done, but closing the game may still undo it: out of memory");
        }
        return;
    }
    outcome->silent = !wanted;
    if (wanted) {
        outcome->result = *result;
        svk_set_failure(result, SAVEKIT_PENDING, "the change is being stored");
    }
    svk_monitor_enter(queue->monitor);
    svk_outcomes_add(&queue->outcomes, outcome);
    svk_monitor_leave(queue->monitor);
}

savekit_status svk_queue_close(svk_queue *queue) {
    svk_queue_finish(queue, NULL);
    svk_monitor_enter(queue->monitor);
    queue->closing = true;
    svk_monitor_wake(queue->monitor);
    while (queue->submitted) {
        svk_monitor_wait(queue->monitor);
    }
    svk_monitor_leave(queue->monitor);
    if (queue->thread) {
        svk_thread_join(queue->env, queue->thread);
    }
    savekit_status status = svk_outcomes_close(&queue->outcomes);
    while (queue->spare_count) {
        svk_snapshot_free(queue->env, &queue->spares[--queue->spare_count]);
    }
    svk_monitor_close(queue->env, queue->monitor);
    svk_free(queue->env, queue);
    return status;
}
