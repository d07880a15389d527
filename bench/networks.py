"""Export standard networks with seeded random weights, as NAME.onnx and an input NAME.npy."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision

from engines import NETWORKS_FOLDER

# A row for one of timm's networks is "name": lambda: timm.create_model("name").
NETWORKS: dict[str, Callable[[], Any]] = {
    "resnet18": torchvision.models.resnet18,
    "resnet50": torchvision.models.resnet50,
    "mobilenet_v2": torchvision.models.mobilenet_v2,
}
SIDE = 224
OPSET = 17
CALIBRATION_PASSES = 3
CALIBRATION_BATCH = 4


def random_images(count: int) -> Any:
    """Return noise of unit variance with detail at several scales, as a photo has.

    White noise would not do: after global pooling, every such image gives much the same output.
    """
    sides = (1, 7, 28, SIDE)
    layers = [torch.randn(count, 3, side, side) for side in sides]
    enlarged = [torch.nn.functional.interpolate(layer, SIDE, mode="bilinear") for layer in layers]
    images = torch.stack(enlarged).sum(dim=0)
    return images / images.std()


def calibrate(network: Any) -> None:
    """Give the batch norms random affine terms, and the statistics of what really reaches them.

    As initialised, MobileNetV2's activations vanish and its output ignores its input, so a wrong
    convolution would pass any comparison. The biases are positive because with biases around zero
    a deep random network is chaotic: it magnifies rounding until a right convolution might fail.
    """
    network.eval()
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            torch.nn.init.uniform_(module.weight, 0.5, 1.5)
            torch.nn.init.uniform_(module.bias, 0.0, 1.0)
            module.momentum = None  # a plain average over the passes
            module.train()
    with torch.no_grad():
        for _ in range(CALIBRATION_PASSES):
            network(random_images(CALIBRATION_BATCH))
    network.eval()


def export(network: Any, image: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.onnx.export(
        network,
        (image,),
        path,
        input_names=["image"],
        output_names=["logits"],
        opset_version=OPSET,
        dynamo=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    parser.add_argument(
        "--folder", type=Path, default=NETWORKS_FOLDER, help="default: build/networks"
    )
    arguments = parser.parse_args()

    # The calibration's sums, and so the weights, would change with the number of threads.
    torch.set_num_threads(1)
    for name in arguments.networks:
        torch.manual_seed(0)
        network = NETWORKS[name]()
        calibrate(network)
        image = random_images(1)
        path = arguments.folder / f"{name}.onnx"
        export(network, image, path)
        np.save(path.with_suffix(".npy"), image.numpy())
        print(path)


if __name__ == "__main__":
    main()
