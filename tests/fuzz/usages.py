"""A valid use of each op, as (op, inputs, attributes).

An input is None, or (type, shape, elements); it is a constant if it has elements.
"""


def given(*shape, type="float32"):
    return (type, list(shape), None)


def weights(*shape, type="float32"):
    count = 1
    for extent in shape:
        count *= extent
    return (type, list(shape), [1 + i % 3 for i in range(count)])


def ints(*values):
    return ("int64", [len(values)], list(values))


def floats(*values):
    return ("float32", [len(values)], list(values))


def scalar(value, type="float32"):
    return (type, [], [value])


IMAGE = given(1, 4, 5, 6)
MATRIX = given(3, 4)
FLAGS = given(3, 4, type="bool")
BYTES = given(1, 4, 5, 6, type="uint8")
CHANNELS = weights(4)
SCALE = [scalar(0.5), scalar(3, "uint8")]
PLACES = ("int64", [2, 2], [0, 1, 2, 0])
WINDOW = {"kernel_shape": [3, 2], "strides": [2, 1], "pads": [1, 0, 1, 1], "dilations": [1, 2]}

UNARY = """Abs Ceil Celu Cos Dropout Elu Erf Exp Flatten Floor Gelu GlobalAveragePool GlobalMaxPool
    HardSigmoid HardSwish Identity IsInf IsNaN LeakyRelu Log LogSoftmax LpNormalization Mish Neg
    NonZero Reciprocal Relu Round Selu Shape Sigmoid Sign Sin Size Softmax Softplus Softsign Sqrt
    Swish Tanh"""
BINARY = """Add CastLike Div Equal Greater GreaterOrEqual Less LessOrEqual Max Mean Min Mul PRelu
    Pow Sub Sum"""
REDUCTIONS = "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare"

USAGES = [
    *((op, [IMAGE], {}) for op in UNARY.split()),
    *((op, [IMAGE, weights(4, 1, 1)], {}) for op in BINARY.split()),
    *((f"Reduce{op}", [IMAGE, ints(2, 3)], {"keepdims": 0}) for op in REDUCTIONS.split()),
    *((op, [FLAGS, FLAGS], {}) for op in ("And", "Or", "Xor")),
    *((op, [MATRIX], {"axis": 1, "select_last_index": 1}) for op in ("ArgMax", "ArgMin")),
    ("AveragePool", [IMAGE], {**WINDOW, "ceil_mode": 1, "count_include_pad": 1}),
    ("BatchNormalization", [IMAGE, *[CHANNELS] * 4], {"epsilon": 0.5}),
    ("Cast", [MATRIX], {"to": 6}),
    ("Clip", [IMAGE, scalar(0.0), scalar(6.0)], {}),
    ("Concat", [IMAGE, IMAGE], {"axis": 1}),
    ("Constant", [], {"value_ints": [1, 2]}),
    ("ConstantOfShape", [ints(2, 3)], {}),
    ("Conv", [IMAGE, weights(6, 2, 3, 2), weights(6)], {**WINDOW, "group": 2}),
    ("Conv", [IMAGE, given(4, 1, 3, 3)], {"group": 4, "auto_pad": "SAME_UPPER"}),
    ("Conv", [given(1, 2, 3, 4, 5), weights(3, 2, 2, 2, 2)], {}),
    ("ConvInteger", [BYTES, weights(2, 4, 3, 2, type="int8"), SCALE[1]], WINDOW),
    ("ConvTranspose", [IMAGE, weights(4, 2, 3, 2)], {**WINDOW, "output_padding": [1, 0]}),
    ("CumSum", [MATRIX, scalar(1, "int64")], {"reverse": 1, "exclusive": 1}),
    ("DepthToSpace", [IMAGE], {"blocksize": 2, "mode": "CRD"}),
    ("DequantizeLinear", [BYTES, CHANNELS, weights(4, type="uint8")], {"axis": 1}),
    ("DynamicQuantizeLinear", [MATRIX], {}),
    ("Einsum", [MATRIX, weights(2, 4, 5)], {"equation": "ij,...jk->...ik"}),
    ("Expand", [MATRIX, ints(2, 1, 4)], {}),
    ("GRU", [given(2, 1, 3), weights(1, 6, 3), weights(1, 6, 2)], {"hidden_size": 2}),
    ("Gather", [MATRIX, PLACES], {"axis": 1}),
    ("GatherElements", [MATRIX, PLACES], {"axis": 0}),
    ("GatherND", [MATRIX, PLACES], {"batch_dims": 0}),
    ("Gemm", [MATRIX, weights(5, 4), weights(5)], {"transB": 1, "alpha": 0.5}),
    ("GridSample", [IMAGE, given(1, 2, 3, 2)], {"mode": "cubic", "padding_mode": "reflection"}),
    ("GroupNormalization", [IMAGE, CHANNELS, CHANNELS], {"num_groups": 2}),
    ("InstanceNormalization", [IMAGE, CHANNELS, CHANNELS], {}),
    ("LRN", [IMAGE], {"size": 3}),
    (
        "LSTM",
        [given(2, 1, 3), weights(2, 8, 3), weights(2, 8, 2), weights(2, 16)],
        {"hidden_size": 2, "direction": "bidirectional"},
    ),
    ("LayerNormalization", [MATRIX, CHANNELS, CHANNELS], {"axis": -1}),
    ("MatMul", [IMAGE, given(4, 6, 3)], {}),
    ("MatMulInteger", [BYTES, weights(6, 2, type="int8"), SCALE[1]], {}),
    ("MaxPool", [IMAGE], {**WINDOW, "ceil_mode": 1}),
    ("Mod", [given(3, type="int32"), weights(3, type="int32")], {"fmod": 0}),
    ("NonMaxSuppression", [given(1, 5, 4), given(1, 2, 5), ints(3), floats(0.5)], {}),
    ("Not", [FLAGS], {}),
    ("OneHot", [PLACES, scalar(3, "int64"), floats(0.0, 1.0)], {"axis": 1}),
    ("Pad", [IMAGE, ints(1, 2, 0, -1), None, ints(2, 3)], {"mode": "reflect"}),
    ("QLinearConv", [BYTES, *SCALE, weights(2, 4, 3, 2, type="uint8"), *SCALE, *SCALE], WINDOW),
    ("QLinearMatMul", [BYTES, *SCALE, weights(6, 2, type="uint8"), *SCALE, *SCALE], {}),
    ("QuantizeLinear", [MATRIX, weights(3, 2)], {"axis": 1, "block_size": 2}),
    ("RMSNormalization", [MATRIX, CHANNELS], {}),
    ("Range", [scalar(1, "int64"), scalar(9, "int64"), scalar(2, "int64")], {}),
    ("Reshape", [IMAGE, ints(0, -1, 3)], {}),
    ("Resize", [IMAGE, None, floats(1.0, 1.0, 2.0, 1.5)], {"mode": "linear"}),
    ("Resize", [IMAGE, None, None, ints(3, 4)], {"mode": "cubic", "antialias": 1, "axes": [2, 3]}),
    ("ScatterElements", [MATRIX, PLACES, given(2, 2)], {"reduction": "add"}),
    ("ScatterND", [MATRIX, PLACES, given(2)], {}),
    ("Slice", [IMAGE, ints(1, 5), ints(3, 0), ints(1, 3), ints(1, -2)], {}),
    ("SpaceToDepth", [given(1, 2, 4, 6)], {"blocksize": 2}),
    ("Split", [IMAGE, ints(4)], {"axis": 1}),
    ("Squeeze", [IMAGE, ints(0)], {}),
    ("Tile", [MATRIX, ints(2, 3)], {}),
    ("TopK", [MATRIX, ints(2)], {"largest": 0}),
    ("Transpose", [IMAGE], {"perm": [0, 2, 3, 1]}),
    ("Trilu", [MATRIX, scalar(1, "int64")], {"upper": 0}),
    ("Unsqueeze", [MATRIX, ints(0, 3)], {}),
    ("Upsample", [IMAGE, floats(1.0, 1.0, 2.0, 2.0)], {"mode": "nearest"}),
    ("Where", [FLAGS, MATRIX, CHANNELS], {}),
]

# Uses that only the importer's translations accept, with their opsets.
OLD_USAGES = [
    (6, "Add", [IMAGE, CHANNELS], {"broadcast": 1, "axis": 1}),
    (6, "Clip", [IMAGE], {"min": 0.0, "max": 6.0}),
    (7, "BatchNormalization", [IMAGE, *[CHANNELS] * 4], {"spatial": 1}),
    (7, "Upsample", [IMAGE], {"scales": [1.0, 1.0, 2.0, 2.0]}),
    (9, "Pad", [MATRIX], {"pads": [1, 0, 0, 1], "value": 2.0}),
    (9, "Slice", [MATRIX], {"starts": [1], "ends": [3], "axes": [1]}),
    (9, "TopK", [MATRIX], {"k": 2}),
    (10, "Resize", [IMAGE, floats(1.0, 1.0, 2.0, 2.0)], {}),
    (11, "Softmax", [IMAGE], {"axis": 2}),
    (11, "Split", [IMAGE], {"axis": 1, "split": [4]}),
    (11, "ReduceMean", [IMAGE], {"axes": [1]}),
    (18, "GroupNormalization", [IMAGE, weights(2), weights(2)], {"num_groups": 2}),
]
