# These see only the public headers and the shared library, as a user's program does.
example_programs = [
  executable('reference_graph', 'reference_graph/reference_graph.c', dependencies: graphrun_dep),
  executable('run_model', 'run_model.c', dependencies: graphrun_dep),
]
