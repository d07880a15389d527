"""Classify a photo with a trained ResNet-18 on graphrun, checked against ONNX Runtime.

The weights are downloaded from Hugging Face on first use.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import timm
import timm.data
from PIL import Image, ImageOps

from engines import (
    GRAPHRUN_PROGRAM,
    NETWORKS_FOLDER,
    ONNX_RUNTIME,
    BenchError,
    Case,
    Graphrun,
    Tensor,
    check_close,
)
from networks import export

MODEL = "resnet18.a1_in1k"
TOP_CLASSES = 5


def prepare(photo: Path, folder: Path) -> Case:
    """Write the network, and the photo resized and normalised as that network expects."""
    try:
        with Image.open(photo) as opened:
            upright = ImageOps.exif_transpose(opened).convert("RGB")
    except OSError as error:
        raise BenchError(f"cannot read the photo: {error}") from error
    network = timm.create_model(MODEL, pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    image = transform(upright).unsqueeze(0)
    case = Case(folder / f"{MODEL}.onnx", folder / f"{photo.stem}.npy", threads=1)
    export(network, image, case.model)
    np.save(case.input, image.numpy())
    return case


def print_top_classes(logits: Tensor) -> None:
    names = timm.data.ImageNetInfo()
    weights = np.exp(logits - logits.max())
    for index in np.argsort(-logits)[:TOP_CLASSES]:
        print(f"{weights[index] / weights.sum():6.1%}  {names.index_to_description(int(index))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("photo", type=Path)
    add("--graphrun", type=Path, default=GRAPHRUN_PROGRAM, help="default: %(default)s")
    add("--folder", type=Path, default=NETWORKS_FOLDER / "trained", help="default: %(default)s")
    arguments = parser.parse_args()

    case = prepare(arguments.photo, arguments.folder)
    logits = Graphrun(arguments.graphrun).output(case)
    error = check_close(case, logits, ONNX_RUNTIME.output(case))
    print(f"relative L2 error against ONNX Runtime: {error:.1e}", file=sys.stderr)
    print_top_classes(logits[0])


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"classify_photo.py: {error}")
