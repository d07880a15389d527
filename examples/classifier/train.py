"""Train a small MobileNet- or ResNet-style classifier on Fashion-MNIST and export it to ONNX.

Writes model.onnx, labels.txt and samples/*.npy. The test images choose nothing: the last
epoch's weights are exported, and only the exported file is scored on them.
"""

import argparse
import gzip
import struct
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from numpy.typing import NDArray
from torch import nn

CLASSES = (
    "t-shirt",
    "trouser",
    "pullover",
    "dress",
    "coat",
    "sandal",
    "shirt",
    "sneaker",
    "bag",
    "ankle-boot",
)
SAMPLE_CLASSES = ("trouser", "pullover", "dress", "sneaker", "bag")
SIDE = 28
BATCH = 128
OPSET = 17


@dataclass(frozen=True)
class Split:
    images: NDArray[np.float32]  # [count, 1, SIDE, SIDE], in 0..1
    labels: NDArray[np.int64]


def read_idx(path: Path) -> NDArray[np.uint8]:
    """Read a gzipped IDX file: 0, 0, a type, the rank, big-endian sizes, then the values."""
    data = gzip.decompress(path.read_bytes())
    if data[:3] != b"\x00\x00\x08":
        sys.exit(f"{path} is not an IDX file of unsigned bytes")
    rank = data[3]
    shape = struct.unpack_from(f">{rank}I", data, 4)
    return np.frombuffer(data, np.uint8, offset=4 + 4 * rank).reshape(shape)


def read_split(folder: Path, prefix: str) -> Split:
    pixels = read_idx(folder / f"{prefix}-images-idx3-ubyte.gz")
    labels = read_idx(folder / f"{prefix}-labels-idx1-ubyte.gz")
    return Split((pixels[:, np.newaxis] / 255).astype(np.float32), labels.astype(np.int64))


def convolution(inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1) -> Any:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
    )


def downsample(inputs: int, outputs: int) -> Any:
    return nn.Sequential(
        convolution(inputs, inputs, 3, stride=2, groups=inputs),
        nn.ReLU(inplace=True),
        convolution(inputs, outputs, 1),
    )


class InvertedResidual(nn.Module):  # type: ignore[misc]
    """MobileNetV2's block: widen, filter each channel alone, narrow, and add the input."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        wide = 2 * channels
        self.branch = nn.Sequential(
            convolution(channels, wide, 1),
            nn.ReLU(inplace=True),
            convolution(wide, wide, 3, groups=wide),
            nn.ReLU(inplace=True),
            convolution(wide, channels, 1),
        )

    def forward(self, features: Any) -> Any:
        return features + self.branch(features)


def build_mobilenet() -> Any:
    """Return a network from images to logits. Its first batch norm normalises the pixels."""
    return nn.Sequential(
        convolution(1, 16, 3),
        nn.ReLU(inplace=True),
        downsample(16, 32),
        InvertedResidual(32),
        downsample(32, 64),
        InvertedResidual(64),
        InvertedResidual(64),
        convolution(64, 128, 1),
        nn.ReLU(inplace=True),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(128, len(CLASSES)),
    )


class BasicBlock(nn.Module):  # type: ignore[misc]
    """ResNet's block: two 3x3 convolutions beside a shortcut. One that widens also halves."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.branch = nn.Sequential(
            convolution(inputs, outputs, 3, stride),
            nn.ReLU(inplace=True),
            convolution(outputs, outputs, 3),
        )
        self.shortcut = convolution(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, features: Any) -> Any:
        return torch.relu(self.shortcut(features) + self.branch(features))


def build_resnet() -> Any:
    """Return a ResNet-8."""
    return nn.Sequential(
        convolution(1, 16, 3),
        nn.ReLU(inplace=True),
        BasicBlock(16, 16),
        BasicBlock(16, 32),
        BasicBlock(32, 64),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(64, len(CLASSES)),
    )


NETWORKS = {"mobilenet": build_mobilenet, "resnet": build_resnet}


def mirror_half(images: Any) -> Any:
    chosen = torch.rand(len(images), 1, 1, 1) < 0.5
    return torch.where(chosen, images.flip(3), images)


def train(network: Any, split: Split, epochs: int) -> None:
    images = torch.from_numpy(split.images)
    labels = torch.from_numpy(split.labels)
    batches = len(images) // BATCH
    # PyTorch's depthwise convolutions on a CPU are much faster with the channels innermost.
    network.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, max_lr=0.01, total_steps=epochs * batches, pct_start=0.15
    )
    for epoch in range(1, epochs + 1):
        start = time.monotonic()
        total_loss = 0.0
        for batch in torch.randperm(len(images))[: batches * BATCH].view(batches, BATCH):
            logits = network(mirror_half(images[batch]))
            loss = nn.functional.cross_entropy(logits, labels[batch], label_smoothing=0.05)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total_loss += loss.item()
        seconds = time.monotonic() - start
        print(f"epoch {epoch}: loss {total_loss / batches:.4f}, {seconds:.0f} s", file=sys.stderr)
    network.to(memory_format=torch.contiguous_format)


def simplify_names(graph: Any) -> None:
    """Call nodes and their outputs conv1, relu1, conv2..., which are easy to read and to type."""
    counts: Counter[str] = Counter()
    renamed = {output.name: output.name for output in graph.output}
    for node in graph.node:
        counts[node.op_type] += 1
        node.name = f"{node.op_type.lower()}{counts[node.op_type]}"
        node.input[:] = [renamed.get(name, name) for name in node.input]
        node.output[0] = renamed.setdefault(node.output[0], node.name)


def export(network: Any, path: Path) -> None:
    # This exporter folds batch norms, keeps GlobalAveragePool and records no source paths.
    torch.onnx.export(
        nn.Sequential(*network, nn.Softmax(dim=1)).eval(),
        (torch.zeros(1, 1, SIDE, SIDE),),
        path,
        input_names=["image"],
        output_names=["scores"],
        dynamic_axes={"image": {0: "batch"}, "scores": {0: "batch"}},
        opset_version=OPSET,
        dynamo=False,
    )
    model = onnx.load(path)
    simplify_names(model.graph)
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, path)


def count_correct(path: Path, split: Split) -> int:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    scores = [session.run(None, {"image": part})[0] for part in np.array_split(split.images, 100)]
    return int(np.sum(np.concatenate(scores).argmax(axis=1) == split.labels))


def write_samples(split: Split, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name in SAMPLE_CLASSES:
        first = np.flatnonzero(split.labels == CLASSES.index(name))[0]
        np.save(folder / f"{name}.npy", split.images[first : first + 1])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument(
        "--data",
        type=Path,
        default=Path("/usr/share/datasets/fashion-mnist"),
        help="the folder of Fashion-MNIST's four .gz files",
    )
    parser.add_argument("--output", type=Path, default=Path(__file__).parent, help="where to write")
    parser.add_argument("--network", choices=NETWORKS, default="mobilenet", help="its style")
    parser.add_argument("--epochs", type=int, default=12, help="passes over the training images")
    arguments = parser.parse_args()
    if arguments.epochs < 1:
        parser.error(f"--epochs is {arguments.epochs}, and must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    try:
        training = read_split(arguments.data, "train")
        test = read_split(arguments.data, "t10k")
    except FileNotFoundError as error:
        sys.exit(f"{error.filename} is missing: install dataset-fashion-mnist, or pass --data")
    output: Path = arguments.output
    output.mkdir(parents=True, exist_ok=True)

    # The order of summation, and so the weights, would change with the number of threads.
    torch.set_num_threads(1)
    torch.manual_seed(0)
    network = NETWORKS[arguments.network]()
    train(network, training, arguments.epochs)

    model = output / "model.onnx"
    export(network, model)
    (output / "labels.txt").write_text("".join(f"{name}\n" for name in CLASSES))
    write_samples(test, output / "samples")
    correct = count_correct(model, test)
    print(f"{model}: {model.stat().st_size} bytes, {correct} of {len(test.labels)} correct")


if __name__ == "__main__":
    main()
