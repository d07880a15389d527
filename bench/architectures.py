"""Kinds of network that torchvision and timm lack, or hold in a form that one exporter refuses."""

from typing import Any

import torch
import torchvision
from torch import nn

# Its subclasses are untyped, as torch is here.
# mypy: allow-subclassing-any


def convolution(inputs: int, outputs: int, activation: Any, size: int = 3, stride: int = 1) -> Any:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False),
        nn.BatchNorm2d(outputs),
        activation(),
    )


def double_convolution(inputs: int, outputs: int) -> Any:
    return nn.Sequential(
        convolution(inputs, outputs, nn.ReLU), convolution(outputs, outputs, nn.ReLU)
    )


class UNet(nn.Module):
    """Four levels, which grow back in each of the three usual ways."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            double_convolution(*channels) for channels in ((3, 16), (16, 32), (32, 64))
        )
        self.bottom = double_convolution(64, 128)
        self.grow = nn.ModuleList(
            [
                nn.ConvTranspose2d(128, 64, 2, stride=2),
                nn.Upsample(scale_factor=2, mode="bilinear", align_corners=True),
                nn.Upsample(scale_factor=2, mode="bilinear", align_corners=False),
            ]
        )
        self.up = nn.ModuleList(
            double_convolution(*channels) for channels in ((128, 64), (96, 32), (48, 16))
        )
        self.classify = nn.Conv2d(16, 5, 1)

    def forward(self, features: Any) -> Any:
        skipped = []
        for down in self.down:
            skipped.append(down(features))
            features = nn.functional.max_pool2d(skipped[-1], 2)
        features = self.bottom(features)
        for grow, up in zip(self.grow, self.up, strict=True):
            features = up(torch.cat([skipped.pop(), grow(features)], dim=1))
        return self.classify(features)


class Tagger(nn.Module):
    """A two-layer bidirectional LSTM, which gives each token's tags and its own last state."""

    VOCABULARY = 1000

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(self.VOCABULARY, 128)
        self.lstm = nn.LSTM(128, 256, num_layers=2, bidirectional=True, batch_first=True)
        self.classify = nn.Linear(512, 20)

    def forward(self, tokens: Any) -> Any:
        features, (hidden, cell) = self.lstm(self.embed(tokens))
        return self.classify(features), hidden, cell


class Yolo(nn.Module):
    """A detector in YOLO's manner, with heads at two strides. Its NMS is part of the graph."""

    CLASSES = 8
    CANDIDATES = 100
    LEAST_SCORE = 0.5
    MOST_OVERLAP = 0.45

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            convolution(3, 16, nn.SiLU, stride=2),
            convolution(16, 32, nn.SiLU, stride=2),
            convolution(32, 64, nn.SiLU, stride=2),
            convolution(64, 64, nn.SiLU),
        )
        self.coarse = convolution(64, 128, nn.SiLU, stride=2)
        self.pool = nn.MaxPool2d(5, stride=1, padding=2)
        self.mix_pools = convolution(384, 128, nn.SiLU, size=1)
        self.grow = nn.Upsample(scale_factor=2)
        self.mix_strides = convolution(192, 64, nn.SiLU)
        self.fine_head = nn.Conv2d(64, 5 + self.CLASSES, 1)
        self.coarse_head = nn.Conv2d(128, 5 + self.CLASSES, 1)

    @staticmethod
    def decode(head: Any, stride: int) -> Any:
        """Return a row for each cell: the box's corners, then each class's score."""
        axes = [torch.arange(extent, dtype=torch.float32) for extent in head.shape[2:]]
        rows, columns = torch.meshgrid(*axes, indexing="ij")
        cells = torch.stack([columns, rows], dim=2).reshape(-1, 2)
        values = head[0].flatten(1).transpose(0, 1).sigmoid()
        centre = (2 * values[:, :2] - 0.5 + cells) * stride
        half = (2 * values[:, 2:4]) ** 2 * (3 * stride)
        return torch.cat([centre - half, centre + half, values[:, 4:5] * values[:, 5:]], dim=1)

    def forward(self, image: Any) -> Any:
        fine = self.fine(image)
        coarse = self.coarse(fine)
        pooled = self.pool(coarse)
        coarse = self.mix_pools(torch.cat([coarse, pooled, self.pool(pooled)], dim=1))
        fine = self.mix_strides(torch.cat([fine, self.grow(coarse)], dim=1))
        cells = torch.cat(
            [self.decode(self.fine_head(fine), 8), self.decode(self.coarse_head(coarse), 16)]
        )

        scores, labels = cells[:, 4:].max(dim=1)
        best_scores, best = scores.topk(self.CANDIDATES)
        likely = best[best_scores > self.LEAST_SCORE]
        boxes, scores, labels = cells[likely, :4], scores[likely], labels[likely]
        # Each class is moved away from the others, so that its boxes suppress only their own kind.
        apart = boxes + 512 * labels[:, None].float()
        kept = torchvision.ops.nms(apart, scores, self.MOST_OVERLAP)
        return boxes[kept], scores[kept], labels[kept]


class SsdLite(nn.Module):
    """torchvision's detector, with its resizing and NMS, and tensors in place of its dicts."""

    def __init__(self) -> None:
        super().__init__()
        self.detector = torchvision.models.detection.ssdlite320_mobilenet_v3_large(
            weights_backbone=None,
            num_classes=8,
            score_thresh=0.5,
            topk_candidates=30,
            detections_per_img=50,
        )

    def forward(self, images: Any) -> Any:
        found = self.detector(list(images))[0]
        return found["boxes"], found["scores"], found["labels"]
