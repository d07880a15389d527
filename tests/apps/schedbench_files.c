/* What schedbench says of task graphs, workflows and machines that are wrong. */
#include "apps/schedbench_calls.h"

#include <stdio.h>

#define SIMULATE SCHEDBENCH, "simulate", "--policy=heft"

#define fails_with(text, ...)                                                                      \
    (expect_exit(1, SIMULATE, __VA_ARGS__), assert_contains(complaints, text),                     \
     assert_string_equal(printed, ""))

#define refuses_graph(text, json) (write_graph("g.json", json), fails_with(text, "g.json"))
#define refuses_tasks(text, tasks) refuses_graph(text, "{'processors': 2, 'tasks': [" tasks "]}")
#define refuses_edges(text, edges)                                                                 \
    refuses_graph(text, "{'processors': 2, 'tasks': [{'name': 'first', 'cost': 1}, {'name': 'b',"  \
                        " 'cost': 1}, {'name': 'c', 'cost': 1}], 'edges': [" edges "]}")

#define refuses_machine(text, json)                                                                \
    (write_graph("m.json", json), fails_with(text, "--shape=tree", "--machine=m.json"))
#define refuses_groups(text, groups)                                                               \
    refuses_machine(text, "{'machine': 1, 'processors': [" groups "]}")
#define refuses_links(text, links)                                                                 \
    refuses_machine(text,                                                                          \
                    "{'machine': 1, 'processors': [{'name': 'cpu'}, {'name': 'dsp'}], " links "}")

#define refuses_workflow(text, tasks, runtimes)                                                    \
    refuses_graph(text, "{'schemaVersion': '1.5', 'workflow': {'specification': {'tasks': [" tasks \
                        "], 'files': []}, 'execution': {'tasks': [" runtimes "]}}}")
#define RUNTIME(id) "{'id': '" id "', 'runtimeInSeconds': 1}"

TEST(a_file_may_have_a_byte_order_mark_and_any_line_ends)
{
    write_graph("g.json", "\xef\xbb\xbf{'processors': 1,\r\n'tasks': [{'name': 'a',"
                          " 'cost': [1.5e0]}]}\r\n");
    expect_exit(0, SIMULATE, "g.json", "--json");
    assert_true(printed_number("makespan") == 1.5);
}

TEST(a_file_of_another_sort_is_named_for_what_it_is)
{
    fails_with("absent.json", "absent.json");
    refuses_graph("g.json: line 1, column 13: JSON allows no comma", "{'tasks': 1,}");
    refuses_graph("it must be an object, not a list", "[]");
    refuses_graph("unknown key 'procesors'; did you mean 'processors'?", "{'procesors': 1}");
    fails_with("it goes after --machine", "examples/scheduling/board.json");
    fails_with("a graph of operators, so it needs --costs", REFERENCE_GRAPH);
    fails_with("a model needs --costs", CLASSIFIER);
    write_text("wide.json", "\xff\xfe{");
    fails_with("wide.json: it is UTF-16 text (save it as UTF-8)", "wide.json");
    fails_with("wide.json: it is UTF-16 text", "--shape=tree", "--machine=wide.json");
    fails_with("it is no machine description", "--shape=tree", "--machine", REFERENCE_GRAPH);
}

TEST(a_wrong_task_is_pointed_out)
{
    refuses_graph("'processors' must be a whole number from 1 to 1024, not 0", "{'processors': 0}");
    refuses_graph("not 1025", "{'processors': 1025}");
    refuses_graph("the key 'tasks' is missing", "{'processors': 1}");
    refuses_graph("must give 'processors'", "{'tasks': [{'name': 'a', 'cost': [1]}]}");
    refuses_tasks("'tasks' is empty", "");
    refuses_tasks("tasks[0]: it must be an object, not 3", "3");
    refuses_tasks("the key 'name' is missing", "{'cost': 1}");
    refuses_tasks("tasks[0] ('a'): the key 'cost' is missing", "{'name': 'a'}");
    refuses_tasks("did you mean 'cost'?", "{'name': 'a', 'costs': 1}");
    refuses_tasks("length of 'cost' is 1, but 'processors' is 2", "{'name': 'a', 'cost': [1]}");
    refuses_tasks("cost[1] must be a number from 0 to 1e+18, not -2",
                  "{'name': 'a', 'cost': [1, -2]}");
    refuses_tasks("not inf", "{'name': 'a', 'cost': [1, 1e999]}");
    refuses_tasks("not \"3\"", "{'name': 'a', 'cost': '3'}");
    refuses_tasks("'period' must be a number", "{'name': 'a', 'cost': 1, 'period': 0}");
    refuses_tasks("tasks[1] ('a'): two tasks are named 'a'",
                  "{'name': 'a', 'cost': 1}, {'name': 'a', 'cost': 1}");
}

TEST(a_wrong_edge_is_pointed_out)
{
    refuses_edges("edges[0]: no task is named 'firs'; did you mean 'first'?",
                  "{'from': 'firs', 'to': 'b'}");
    refuses_edges("the key 'to' is missing", "{'from': 'b'}");
    refuses_edges("'cost' must be a number", "{'from': 'b', 'to': 'c', 'cost': -1}");
    refuses_edges("a cycle: 'b' -> 'b'\n", "{'from': 'b', 'to': 'b'}");
    refuses_edges("a cycle: 'b' -> 'c' -> 'b'\n", "{'from': 'first', 'to': 'b'},"
                                                  "{'from': 'b', 'to': 'c'},"
                                                  "{'from': 'c', 'to': 'b'}");
    refuses_graph("'a' and 'b', whose periods differ: 2 and 0",
                  "{'tasks': [{'name': 'a', 'cost': 1, 'period': 2}, {'name': 'b', 'cost': 1}],"
                  " 'edges': [{'from': 'a', 'to': 'b'}]}");
}

TEST(a_long_cycle_is_found_and_cut_short)
{
    const int count = 50000;
    FILE *file = fopen("g.json", "w");
    require(file);
    fputs("{\"processors\": 1, \"tasks\": [", file);
    for (int i = 0; i < count; i++)
        fprintf(file, "%s{\"name\": \"%d\", \"cost\": 1}", i ? "," : "", i);
    fputs("], \"edges\": [", file);
    for (int i = 0; i < count; i++)
        fprintf(file, "%s{\"from\": \"%d\", \"to\": \"%d\"}", i ? "," : "", i, (i + 1) % count);
    fputs("]}", file);
    assert_int_equal(fclose(file), 0);
    fails_with("'6' -> '7' -> ... -> '0'\n", "g.json");
}

TEST(the_limits_are_stated)
{
    fails_with("1000001 tasks are over the limit of 1000000", "--shape=tree", "--tasks=1000001");
    fails_with("with all the frames: 100000000 tasks", "--shape=tree", "--period=1",
               "--frames=1000000");
    fails_with("over the limit of 134217728 costs", "--shape=chain", "--tasks=200000",
               "--processors=1024");
    write_graph("g.json", TWO_TASKS);
    fails_with("g.json lists costs for 2 processors, but there are 3", "g.json", "--processors=3");
}

TEST(a_wrong_machine_is_pointed_out)
{
    refuses_machine("m.json: it is in machine format 2, and only 1", "{'machine': 2, 'new': 1}");
    refuses_groups("'processors' is empty", "");
    refuses_groups("did you mean 'count'?", "{'name': 'a', 'cont': 2}");
    refuses_groups("'count' must be a whole number", "{'name': 'a', 'count': 1.5}");
    refuses_groups("'speed' must be a number from 1e-18", "{'name': 'a', 'speed': 0}");
    refuses_groups("'speeds' must be an object", "{'name': 'a', 'speeds': [1]}");
    refuses_groups("the speed for 'x' must be", "{'name': 'a', 'speeds': {'x': -1}}");
    refuses_groups("'x' is given twice", "{'name': 'a', 'speeds': {'x': 1, 'x': 2}}");
    refuses_groups("another group has this name", "{'name': 'a'}, {'name': 'a'}");
    refuses_groups("processors[1] ('b'): this makes 1025 processors, over the limit of 1024",
                   "{'name': 'a', 'count': 1024}, {'name': 'b'}");
    refuses_links("link: 'bandwidth' must be a number", "'link': {'bandwidth': 0}");
    refuses_links("'between' must be two names", "'links': [{'between': ['cpu']}]");
    refuses_links("named 'cpus'; did you mean 'cpu'?", "'links': [{'between': ['cpus', 'dsp']}]");
    refuses_links("is given twice",
                  "'links': [{'between': ['cpu', 'dsp']}, {'between': ['dsp', 'cpu']}]");
}

TEST(a_wrong_workflow_is_pointed_out)
{
    refuses_graph("WfFormat 1.4, and only 1.5", "{'schemaVersion': '1.4', 'workflow': {}}");
    refuses_graph("workflow: the key 'execution' is missing",
                  "{'schemaVersion': '1.5', 'workflow': {'specification': {}}}");
    refuses_workflow("two tasks are named 'a'", "{'id': 'a'}, {'id': 'a'}", RUNTIME("a"));
    refuses_workflow("workflow.specification: tasks[0] ('a'): parents[0]: no task is named 'z'",
                     "{'id': 'a', 'parents': ['z']}", RUNTIME("a"));
    refuses_workflow("children[0]: it must be a string, not 1", "{'id': 'a', 'children': [1]}",
                     RUNTIME("a"));
    refuses_workflow("'f' is not among the 'files'", "{'id': 'a', 'inputFiles': ['f']}",
                     RUNTIME("a"));
    refuses_workflow("workflow.execution: the task 'b' is missing", "{'id': 'a'}, {'id': 'b'}",
                     RUNTIME("a"));
    refuses_workflow("the task is listed twice", "{'id': 'a'}", RUNTIME("a") "," RUNTIME("a"));
    refuses_workflow("'runtimeInSeconds' must be a number", "{'id': 'a'}",
                     "{'id': 'a', 'runtimeInSeconds': null}");
    refuses_workflow("a cycle: 'a' -> 'b' -> 'a'",
                     "{'id': 'a', 'parents': ['b'], 'children': ['b']}, {'id': 'b'}",
                     RUNTIME("a") "," RUNTIME("b"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_file_may_have_a_byte_order_mark_and_any_line_ends),
        IN_FOLDER(a_file_of_another_sort_is_named_for_what_it_is),
        IN_FOLDER(a_wrong_task_is_pointed_out),
        IN_FOLDER(a_wrong_edge_is_pointed_out),
        IN_FOLDER(a_long_cycle_is_found_and_cut_short),
        IN_FOLDER(the_limits_are_stated),
        IN_FOLDER(a_wrong_machine_is_pointed_out),
        IN_FOLDER(a_wrong_workflow_is_pointed_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
