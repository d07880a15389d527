"""First inputs for schedbench's readers."""

from collections.abc import Iterator

# Amounts at the ends of their range find what sums and rounding do to a schedule.
AMOUNTS = [(3, 1.5, 100), (1e18, 1e-18, 1e18), (0, 0, 0), (1e-9, 1e9, 1)]
EDGES = [("a", "b"), ("a", "c"), ("b", "d"), ("c", "d")]


def workflow(seconds: float, size: float) -> dict[str, object]:
    tasks = [
        {
            "name": f"sum_ID{number:07}",
            "id": name,
            "parents": [source for source, target in EDGES if target == name],
            "children": [target for source, target in EDGES if source == name],
            "inputFiles": [f"{source}.out" for source, target in EDGES if target == name],
            "outputFiles": [f"{name}.out"],
        }
        for number, name in enumerate("abcd")
    ]
    files = [{"id": f"{name}.out", "sizeInBytes": size} for name in "abcd"]
    times = [{"id": name, "runtimeInSeconds": seconds} for name in "abcd"]
    parts = {"specification": {"tasks": tasks, "files": files}, "execution": {"tasks": times}}
    return {"schemaVersion": "1.5", "workflow": parts}


def task_graphs() -> Iterator[dict[str, object]]:
    for first, second, size in AMOUNTS:
        yield workflow(first, size)
        yield {
            "processors": 3,
            "tasks": [{"name": name, "cost": [first, second, 2]} for name in "abcd"],
            "edges": [{"from": source, "to": target, "cost": second} for source, target in EDGES],
        }
        timing = {"period": 10, "release": second, "deadline": 8}
        yield {
            "description": "periodic",
            "tasks": [
                {"name": name, "kind": "sum", "cost": cost, **timing}
                for name, cost in zip("abcd", [first, second, 1, first], strict=True)
            ],
            "edges": [{"from": source, "to": target, "bytes": size} for source, target in EDGES],
        }


def machines() -> Iterator[dict[str, object]]:
    for first, second, bandwidth in AMOUNTS:
        yield {
            "machine": 1,
            "description": "three sites",
            "processors": [
                {"name": "big", "count": 2, "speed": first},
                {"name": "little", "speed": second},
                {"name": "npu", "speeds": {"sum": 6}},
            ],
            "link": {"bandwidth": bandwidth, "latency": second},
            "links": [{"between": ["big", "npu"], "bandwidth": second, "latency": first}],
        }
