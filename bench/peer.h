/* What the peers of schedbench share. A peer is schedbench with another library as its runner, so
 * the shapes, bodies, check and clock are the same code for all. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include <graphrun/common.h>

extern "C" {
#include "base/error.h"
#include "schedbench/options.h"
#include "schedbench/runner.h"
}

/* Calls `add` with each task's body. Each kind is a type of its own, so that the library pays for
 * one indirect call a task, as graphrun does. */
template <typename Add> void add_bodies(const workload &work, Add add)
{
    for (int i = 0; i < work.graph->task_count; i++) {
        task *self = task_at(work.tasks, i);
        if (work.kind == EMPTY)
            add([] {});
        else if (work.kind == SPINNING)
            add([self] { spin(self); });
        else
            add([self] { record(self); });
    }
}

/* create_runner, for a runner that is constructed from a count of threads and has `build`. */
template <typename Runner>
gr_status create_peer(const workload &work, Runner **made, preparation *spent, gr_error *error)
{
    *made = nullptr;
    if (work.threads < 1)
        return GRI_FAIL(error, WRONG_CALL, "a peer needs --threads, of 1 or more");
    *made = new Runner(work.threads);
    uint64_t start = gr_now();
    (*made)->build(work);
    *spent = {gr_now() - start, 0, work.threads};
    return GR_OK;
}

#endif
