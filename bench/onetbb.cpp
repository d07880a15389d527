/* schedbench's runner on oneTBB's flow graph.
 *
 * Built with LIGHTWEIGHT, its nodes have that policy. A node then calls its ready successors
 * itself, by recursion, so one thread runs the whole graph, on a stack as deep as the longest path.
 */
#include "peer.h"

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_group.h>

#include <deque>

namespace flow = tbb::flow;

#ifdef LIGHTWEIGHT
using flow_node = flow::continue_node<flow::continue_msg, flow::lightweight>;
#else
using flow_node = flow::continue_node<flow::continue_msg>;
#endif

/* A graph joins its maker's arena, if that thread has one by then. Otherwise it makes its own, and
 * every launch and wait pays to enter it. */
struct own_arena {
    own_arena()
    {
        tbb::task_group().run_and_wait([] {});
    }
};

struct runner {
    tbb::global_control limit; /* counts the caller, who works while it waits */
    own_arena arena;
    flow::graph graph;
    std::deque<flow_node> nodes;

    explicit runner(int threads) : limit(tbb::global_control::max_allowed_parallelism, threads)
    {
    }

    void build(const workload &work)
    {
        add_bodies(work, [&](auto call) {
            nodes.emplace_back(graph, [call](const flow::continue_msg &) { call(); });
        });
        for (size_t i = 0; i < work.graph->edge_count; i++)
            flow::make_edge(nodes[work.graph->edges[i].from], nodes[work.graph->edges[i].to]);
    }
};

gr_status create_runner(const workload *work, runner **made, preparation *spent, gr_error *error)
{
    return create_peer(*work, made, spent, error);
}

void destroy_runner(runner *self)
{
    delete self;
}

gr_status run_once(runner *self, gr_error *)
{
    self->nodes.front().try_put(flow::continue_msg());
    self->graph.wait_for_all();
    return GR_OK;
}
