"""Both networks in PyTorch, timed at each of its settings. Colour conversion is left out."""

import time
from collections.abc import Iterator

import torch
from torch import nn

from common.cpu import use_bfloat16

BATCH = 32


def tfid() -> nn.Module:
    layers: list[nn.Module] = []
    for kernel, before, after in (
        (11, 3, 32),
        (7, 32, 64),
        (5, 64, 128),
        (3, 128, 256),
        (3, 256, 512),
    ):
        layers += [
            nn.Conv2d(before, after, kernel),
            nn.ReLU(True),
            nn.MaxPool2d(2),
            nn.Dropout(0.2),
        ]
    layers += [nn.Conv2d(512, 1024, 3), nn.ReLU(True), nn.BatchNorm2d(1024), nn.Dropout(0.5)]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(9216, 2))


class _Residual(nn.Module):
    def __init__(self, *widths: int, halve: bool, activate: bool = True) -> None:
        super().__init__()
        layers = list(_separables(*widths))[not activate :]
        self.main = nn.Sequential(*layers, *([nn.MaxPool2d(3, 2, 1)] if halve else []))
        self.side = _conv(widths[0], widths[-1], 1, 2) if halve else nn.Identity()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.main(x) + self.side(x)


class _SqueezeExcite(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(nn.Linear(64, 4), nn.ReLU(), nn.Linear(4, 64), nn.Sigmoid())

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x * super().forward(x.mean((2, 3)))[..., None, None]


def _conv(before: int, after: int, kernel: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(before, after, kernel, stride, bias=False), nn.BatchNorm2d(after)
    )


def _separables(*widths: int) -> Iterator[nn.Module]:
    for before, after in zip(widths, widths[1:], strict=False):  # noqa: RUF007
        yield nn.ReLU()
        yield nn.Conv2d(before, before, 3, padding=1, groups=before, bias=False)
        yield _conv(before, after, 1)


def xception() -> nn.Module:
    return nn.Sequential(
        *(_conv(3, 32, 3, 2), nn.ReLU(True), _conv(32, 64, 3), nn.ReLU(True), _SqueezeExcite()),
        _Residual(64, 128, 128, halve=True, activate=False),
        _Residual(128, 256, 256, halve=True),
        _Residual(256, 728, 728, halve=True),
        *(_Residual(728, 728, 728, 728, halve=False) for _ in range(8)),
        _Residual(728, 728, 1024, halve=True),
        *list(_separables(1024, 1536, 2048))[1:],
        *(nn.ReLU(True), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(2048, 1)),
    )


def train(name: str, steps: int, compiled: bool) -> float:
    """Faces a second, with channels last, fused Adam and, where it is fast, bfloat16."""
    model, size = (tfid(), 256) if name == "tfid" else (xception(), 128)
    model = model.to(memory_format=torch.channels_last)
    optimizer = torch.optim.Adam(model.parameters(), fused=True)
    forward = torch.compile(model) if compiled else model
    crops = torch.rand(BATCH, 3, size, size).to(memory_format=torch.channels_last)
    labels = torch.arange(BATCH).float() % 2

    def run(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            with torch.autocast("cpu", torch.bfloat16, enabled=use_bfloat16()):
                scores = forward(crops)[:, -1].float()
            optimizer.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(scores, labels).backward()
            optimizer.step()
        return count * BATCH / (time.perf_counter() - start)

    run(2)
    return run(steps)
