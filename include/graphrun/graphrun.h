/* graphrun: neural networks and C functions as nodes of one dataflow graph.
 *
 * A graph (graph.h, function.h, files.h) is a description. Compiling it gives a plan (plan.h). A
 * run (run.h) or a stream (stream.h) executes a plan on the worker threads of a runtime
 * (runtime.h).
 *
 * policy.h and backend.h, for writing a scheduling policy or a back end, are left out: they alone
 * may change between releases. */
#ifndef GRAPHRUN_GRAPHRUN_H
#define GRAPHRUN_GRAPHRUN_H

#include <graphrun/cache.h>
#include <graphrun/common.h>
#include <graphrun/configurations.h>
#include <graphrun/costs.h>
#include <graphrun/devices.h>
#include <graphrun/files.h>
#include <graphrun/function.h>
#include <graphrun/graph.h>
#include <graphrun/mailbox.h>
#include <graphrun/plan.h>
#include <graphrun/registry.h>
#include <graphrun/run.h>
#include <graphrun/runtime.h>
#include <graphrun/stream.h>
#include <graphrun/tensor.h>
#include <graphrun/trace.h>

#endif
