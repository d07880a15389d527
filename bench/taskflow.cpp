/* schedbench's runner on Taskflow. */
#include "peer.h"

#include <taskflow/taskflow.hpp>

#include <vector>

struct runner {
    tf::Executor executor;
    tf::Taskflow flow;

    explicit runner(int threads) : executor(threads)
    {
    }

    void build(const workload &work)
    {
        std::vector<tf::Task> nodes;
        add_bodies(work, [&](auto call) { nodes.push_back(flow.emplace(call)); });
        for (size_t i = 0; i < work.graph->edge_count; i++)
            nodes[work.graph->edges[i].from].precede(nodes[work.graph->edges[i].to]);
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
    self->executor.run(self->flow).wait();
    return GR_OK;
}
