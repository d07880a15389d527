"""Write the fuzzers' first inputs into FOLDER/READER."""

import json
import struct
import sys
from pathlib import Path

from schedules import machines, task_graphs
from usages import CHANNELS, IMAGE, OLD_USAGES, USAGES, scalar, weights

# ONNX's number for each type, and struct's letter.
TYPES = {
    "float32": (1, "f"),
    "uint8": (2, "B"),
    "int8": (3, "b"),
    "int32": (6, "i"),
    "int64": (7, "q"),
    "bool": (9, "?"),
}

# A graph is a list of (op, inputs, attributes). An input may also be an earlier node's number.
NETWORKS = [
    [
        ("Conv", [IMAGE, weights(4, 4, 3, 3)], {"pads": [1, 1, 1, 1]}),
        ("BatchNormalization", [0, *[CHANNELS] * 4], {}),
        ("Add", [1, IMAGE], {}),
        ("Relu", [2], {}),
        ("Concat", [3, 0], {"axis": 1}),
        ("GlobalAveragePool", [4], {}),
        ("Flatten", [5], {}),
        ("Gemm", [6, weights(8, 3)], {}),
    ],
    [
        ("Greater", [IMAGE, scalar(0.0)], {}),
        ("NonZero", [0], {}),
        ("Transpose", [1], {}),
        ("GatherND", [IMAGE, 2], {}),
        ("Shape", [3], {}),
        ("Expand", [scalar(1.0), 4], {}),
    ],
]


def split(nodes):
    """Give the operands names: returns the tensors by name, and each node's list of names."""
    tensors, names = {}, []
    for number, (_, inputs, _) in enumerate(nodes):
        names.append([])
        for port, item in enumerate(inputs):
            name = f"n{item}" if isinstance(item, int) else item and f"v{number}{port}"
            if isinstance(item, tuple):
                tensors[name] = item
            names[-1].append(name)
    return tensors, names


def as_json(nodes):
    tensors, names = split(nodes)
    graph = {"graphrun": 1, "inputs": [], "constants": [], "nodes": []}
    for name, (type, shape, elements) in tensors.items():
        entry = {"name": name, "type": type, "shape": shape}
        graph["constants" if elements else "inputs"].append(
            {**entry, "value": elements} if elements else entry
        )
    for number, (op, _, attributes) in enumerate(nodes):
        node = {"name": f"n{number}", "op": op, "inputs": names[number], "attributes": attributes}
        graph["nodes"].append(node)
    graph["outputs"] = [{"name": "y", "from": f"n{len(nodes) - 1}"}]
    return graph


def structured_json():
    """A child graph, a map, an If and a delay edge."""
    child = as_json([("Relu", [("float32", [3], None)], {})])
    delay = {"from": "sum", "delay": {"shape": [3], "value": 0}}
    return {
        "graphrun": 1,
        "hint": "arm,cpu",
        "inputs": [
            {"name": "rows", "type": "float32", "shape": ["n", 3]},
            {"name": "row", "shape": [3], "value": [1, "inf", 3]},
            {"name": "which", "type": "bool", "shape": []},
        ],
        "nodes": [
            {"name": "each", "graph": child, "map": True, "inputs": ["rows"]},
            {"name": "once", "graph": child, "hint": "reference", "inputs": ["row"]},
            {
                "name": "either",
                "op": "If",
                "then": child,
                "else": child,
                "inputs": ["which", "once:y"],
            },
            {"name": "sum", "op": "Add", "inputs": ["either:0", delay]},
        ],
        "outputs": [{"name": "a", "from": "each"}, {"name": "b", "from": "sum"}],
    }


def varint(value):
    value &= 2**64 - 1
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + varint(value // 128)


def message(*fields):
    """A protobuf message from (number, value) pairs."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number * 8) + varint(value)
        elif isinstance(value, float):
            encoded += varint(number * 8 + 5) + struct.pack("<f", value)
        else:
            data = value.encode() if isinstance(value, str) else value
            encoded += varint(number * 8 + 2) + varint(len(data)) + data
    return encoded


def onnx_tensor(name, type, shape, elements):
    data = struct.pack(f"<{len(elements)}{TYPES[type][1]}", *elements)
    return message(*((1, extent) for extent in shape), (2, TYPES[type][0]), (8, name), (9, data))


def onnx_port(name, type, shape):
    extents = message(*((1, message((1, extent))) for extent in shape))
    return message((1, name), (2, message((1, message((1, TYPES[type][0]), (2, extents))))))


def onnx_attribute(name, value):
    if isinstance(value, list):
        field, kind = (7, 6) if isinstance(value[0], float) else (8, 7)
        return message((1, name), *((field, item) for item in value), (20, kind))
    field, kind = {float: (2, 1), int: (3, 2), str: (4, 3), bytes: (6, 5)}[type(value)]
    return message((1, name), (field, value), (20, kind))


def onnx_node(op, inputs, output, attributes):
    return message(
        *((1, name or "") for name in inputs),
        (2, output),
        (4, op),
        *((5, onnx_attribute(*pair)) for pair in attributes.items()),
    )


def as_onnx(nodes, opset=24, extra=()):
    tensors, names = split(nodes)
    graph = message(
        *((1, onnx_node(op, names[i], f"n{i}", more)) for i, (op, _, more) in enumerate(nodes)),
        *((5, onnx_tensor(name, *item)) for name, item in tensors.items() if item[2]),
        *((11, onnx_port(name, *item[:2])) for name, item in tensors.items() if not item[2]),
        (12, message((1, f"n{len(nodes) - 1}"))),
    )
    return message((1, 10), (7, graph), (8, message((2, opset))), *extra)


def structured_onnx():
    """An If whose branches capture a value, and a local function."""
    branch = message((1, onnx_node("Neg", ["n0"], "out", {})), (12, message((1, "out"))))
    branches = {"then_branch": branch, "else_branch": branch}
    yield as_onnx([("Relu", [IMAGE], {}), ("If", [("bool", [], None)], branches)])
    body = onnx_node("Add", ["a", "a"], "b", {})
    function = message((1, "Twice"), (4, "a"), (5, "b"), (7, body), (9, message((2, 24))))
    yield as_onnx([("Twice", [IMAGE], {})], extra=[(25, function)])


def skimmed_onnx():
    """A weight that is large enough to be read apart, and to be freed once it is packed."""
    large = ("float32", [32, 32], [0.0] * 1024)
    yield as_onnx([("MatMul", [("float32", [2, 32], None), large], {})])
    yield as_onnx([("Neg", [large], {}), ("Gemm", [("float32", [2, 32], None), 0], {})])


def tensor_files():
    for version, descr, order in [(1, "<f4", False), (2, ">f8", True), (3, "|u1", False)]:
        header = str({"descr": descr, "fortran_order": order, "shape": (2, 3)}).encode() + b"\n"
        length = struct.pack("<H" if version == 1 else "<I", len(header))
        data = bytes(range(6 * int(descr[2])))
        yield b"\x93NUMPY" + bytes([version, 0]) + length + header + data
    yield onnx_tensor("x", *weights(2, 3))
    yield message((1, 2), (2, 7), (7, 5), (7, -1))


def configuration_files():
    """For the network in exercise.c, in each of the ways that ids count."""
    ranges = "graphrun 1 model 0123456789abcdef\nrange 1 in -1 1 out -2 2\n" + "".join(
        f"range {op} in -2 2 in 0 1 out 0 2\n" for op in (2, 3, 4)
    )
    for lines in [
        "1 cpu conv perf 128 add fp32 1 relu fp32 1 pool_mean red_samp 41\n2 gpu softmax fp16 12",
        "1 cpu conv int8 1 add int8 1 relu int8 1 pool_mean int8 1\n5 cpu softmax fp32 1",
        "1 gpu conv samp_fp16 263 add fp16 1 relu fp16 1\r\n2 cpu pool_mean fp32 1 # a remark\n"
        "3 cpu softmax fp32 1",
    ]:
        blocks = f"+++++\nexact 1 1 90 0\n-----\n+++++\nquick 1.5 1 89.5 0.5\n{lines}\n-----"
        yield f"1.5\n{ranges}{blocks}".encode()


def main():
    graphs = [[usage] for usage in USAGES] + NETWORKS
    times = {"Relu of float32 [4] to float32 [4]": 120, "upload of 64 bytes": 1.5e4}
    devices = [
        {"name": name, "description": "any", "nanoseconds": times} for name in ("cpu", "npu")
    ]
    seeds = {
        "configurations": list(configuration_files()),
        "costs": [json.dumps({"graphrun_costs": 1, "devices": devices}).encode()],
        "json": [json.dumps(g).encode() for g in [*map(as_json, graphs), structured_json()]],
        "onnx": [
            *map(as_onnx, graphs),
            *(as_onnx([usage], opset) for opset, *usage in OLD_USAGES),
            *structured_onnx(),
            *skimmed_onnx(),
        ],
        "npy": list(tensor_files()),
        "machines": [json.dumps(machine).encode() for machine in machines()],
        "tasks": [json.dumps(graph).encode() for graph in task_graphs()],
    }
    for reader, files in seeds.items():
        folder = Path(sys.argv[1], reader)
        folder.mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(files):
            (folder / f"seed{number}").write_bytes(data)


if __name__ == "__main__":
    main()
