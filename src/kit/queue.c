#include "kit/queue.h"

#include "kit/outcomes.h"

typedef struct save_job {
    svk_outcome outcome; /* First, so that a finished job can become one. It names the slot. */
    struct save_job *next;
    svk_slots *slots;
    svk_request request;
    svk_snapshot snapshot;
} save_job;

/* Jobs run one at a time, in order. All but `executor` and `thread` is under the slots' monitor. */
struct svk_queue {
    savekit_executor executor;
    svk_thread *thread;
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

bool svk_queue_open(svk_slots *slots, savekit_executor executor) {
    slots->queue = svk_allocate_zeroed(slots->env, 1, sizeof *slots->queue);
    if (slots->queue) {
        slots->queue->executor = executor;
        slots->queue->outcomes = (svk_outcomes){slots->env, &slots->folder, NULL};
    }
    return slots->queue != NULL;
}

static void report_fraction(void *context, float fraction) {
    svk_slots *slots = context;
    svk_monitor_enter(slots->monitor);
    slots->queue->fraction = fraction;
    svk_monitor_leave(slots->monitor);
}

static bool write_job_snapshot(void *context, const svk_stamp *stamp, svk_sink *sink,
                               savekit_result *result) {
    save_job *job = context;
    svk_progress progress = {report_fraction, job->slots};
    return svk_snapshot_write(job->slots->env, &job->snapshot, stamp, sink, &progress, result);
}

/* ---- Inside the monitor ---- */

static void recycle_snapshot(svk_slots *slots, svk_snapshot *snapshot) {
    svk_queue *queue = slots->queue;
    if (queue->spare_count < SVK_COUNT(queue->spares)) {
        queue->spares[queue->spare_count++] = *snapshot;
    } else {
        svk_snapshot_free(slots->env, snapshot);
    }
}

static void conclude_job(svk_slots *slots, save_job *job) {
    recycle_snapshot(slots, &job->snapshot);
    (void)svk_result_end(&job->outcome.result, job->outcome.result.slot);
    svk_outcomes_add(&slots->queue->outcomes, &job->outcome);
}

/* Runs the next job if none is running, or else waits for a change. */
static void work_or_wait(svk_slots *slots) {
    svk_queue *queue = slots->queue;
    save_job *job = queue->waiting;
    if (!job || queue->running) {
        svk_monitor_wait(slots->monitor);
        return;
    }
    queue->waiting = job->next;
    queue->running = job;
    svk_monitor_leave(slots->monitor);

    savekit_result result = job->outcome.result;
    (void)svk_commit(slots, &job->request, &result);

    svk_monitor_enter(slots->monitor);
    job->outcome.result = result;
    queue->running = NULL;
    queue->fraction = 0;
    queue->finished = queue->waiting ? queue->finished + 1 : 0;
    conclude_job(slots, job);
    svk_monitor_wake(slots->monitor);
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

/* Where a new job goes: in place of the slot's last one if it has gone on from that, or at the end.
 */
static save_job **link_for(svk_queue *queue, const save_job *job) {
    save_job **last = NULL;
    save_job **link = &queue->waiting;
    for (; *link; link = &(*link)->next) {
        last = job_is_for(*link, job->request.slot) ? link : last;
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
    svk_slots *slots = argument;
    svk_monitor_enter(slots->monitor);
    while (!slots->queue->closing) {
        work_or_wait(slots);
    }
    svk_monitor_leave(slots->monitor);
}

static void serve_until_idle(void *argument) {
    svk_slots *slots = argument;
    svk_monitor_enter(slots->monitor);
    while (slots->queue->waiting) {
        work_or_wait(slots);
    }
    slots->queue->submitted = false;
    svk_monitor_wake(slots->monitor);
    svk_monitor_leave(slots->monitor);
}

static void dispatch_job(svk_slots *slots, save_job *job) {
    svk_queue *queue = slots->queue;
    svk_monitor_enter(slots->monitor);
    save_job **link = link_for(queue, job);
    save_job *overtaken = *link;
    *link = job;
    if (overtaken) {
        job->next = overtaken->next;
        svk_set_failure(&overtaken->outcome.result, SAVEKIT_SUPERSEDED,
                        "a later save took this one's place");
        conclude_job(slots, overtaken);
    }
    bool submit = queue->executor.submit && !queue->submitted;
    queue->submitted = queue->submitted || submit;
    svk_monitor_wake(slots->monitor);
    svk_monitor_leave(slots->monitor);

    if (submit) {
        queue->executor.submit(serve_until_idle, slots, queue->executor.user);
    } else if (!queue->executor.submit && !queue->thread) {
        queue->thread = svk_thread_start(slots->env, serve_until_closed, slots);
        if (!queue->thread) {
            serve_until_idle(slots);
        }
    }
}

bool svk_queue_add(savekit *kit, const svk_request *request, savekit_source state,
                   savekit_result *result) {
    svk_slots *slots = kit->slots;
    svk_queue *queue = slots->queue;
    save_job *job = svk_allocate_zeroed(slots->env, 1, sizeof *job);
    if (!job) {
        return svk_no_memory(result);
    }
    svk_monitor_enter(slots->monitor);
    if (queue->spare_count) {
        job->snapshot = queue->spares[--queue->spare_count];
    }
    svk_monitor_leave(slots->monitor);

    if (!svk_snapshot_take(&kit->model, state, SVK_STRICT, &job->snapshot, result)) {
        svk_monitor_enter(slots->monitor);
        recycle_snapshot(slots, &job->snapshot);
        svk_monitor_leave(slots->monitor);
        svk_free(slots->env, job);
        return false;
    }
    result->format = job->snapshot.format;
    result->version = job->snapshot.version;
    result->playthrough = request->stamp.lineage.playthrough;
    job->outcome.result = *result;
    job->slots = slots;
    job->request = *request;
    job->request.slot = job->outcome.result.slot;
    job->request.content = (svk_content){write_job_snapshot, job};
    dispatch_job(slots, job);
    return true;
}

void svk_queue_finish(svk_slots *slots, const char *slot) {
    svk_queue *queue = slots->queue;
    if (slots->storage.write) {
        slot = NULL; /* Custom storage gets one call at a time. */
    }
    svk_monitor_enter(slots->monitor);
    while (job_is_for(queue->running, slot) || *waiting_link(queue, slot)) {
        if (queue->thread) {
            svk_monitor_wait(slots->monitor);
        } else {
            /* The engine's workers may be waiting for this very thread. */
            work_or_wait(slots);
        }
    }
    svk_monitor_leave(slots->monitor);
}

bool svk_queue_collect(svk_slots *slots, savekit_result *outcome) {
    svk_monitor_enter(slots->monitor);
    bool taken = svk_outcomes_take(&slots->queue->outcomes, outcome);
    svk_monitor_leave(slots->monitor);
    return taken;
}

bool svk_queue_busy(svk_slots *slots, float *progress) {
    svk_queue *queue = slots->queue;
    svk_monitor_enter(slots->monitor);
    size_t left = queue->running != NULL;
    for (const save_job *job = queue->waiting; job; job = job->next) {
        left++;
    }
    bool busy = left || svk_outcomes_awaiting(&queue->outcomes);
    *progress =
        left ? ((float)queue->finished + queue->fraction) / (float)(queue->finished + left) : 1;
    svk_monitor_leave(slots->monitor);
    return busy;
}

void svk_queue_persist(svk_slots *slots, savekit_result *result) {
    bool wanted = result->status == SAVEKIT_OK;
    svk_outcome *outcome = svk_allocate_zeroed(slots->env, 1, sizeof *outcome);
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
    svk_monitor_enter(slots->monitor);
    svk_outcomes_add(&slots->queue->outcomes, outcome);
    svk_monitor_leave(slots->monitor);
}

savekit_status svk_queue_close(svk_slots *slots) {
    svk_queue *queue = slots->queue;
    svk_queue_finish(slots, NULL);
    svk_monitor_enter(slots->monitor);
    queue->closing = true;
    svk_monitor_wake(slots->monitor);
    while (queue->submitted) {
        svk_monitor_wait(slots->monitor);
    }
    svk_monitor_leave(slots->monitor);
    if (queue->thread) {
        svk_thread_join(slots->env, queue->thread);
    }
    savekit_status status = svk_outcomes_close(&queue->outcomes);
    while (queue->spare_count) {
        svk_snapshot_free(slots->env, &queue->spares[--queue->spare_count]);
    }
    svk_free(slots->env, queue);
    return status;
}
