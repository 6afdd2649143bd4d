"""A small convolutional trunk for square grey images: `algo.trunk=conv`."""

import math

import torch
from torch import Tensor, nn

from bandit_bench.errors import BenchError


class Convolution(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.side = math.isqrt(features)
        if self.side**2 != features or self.side < 8:
            raise BenchError(
                f"algo.trunk=conv needs square images of 8 × 8 or more, with data.encoding=pixels; "
                f"these contexts have {features} features"
            )
        self.layers = nn.Sequential(
            nn.Conv2d(1, 16, 5, stride=2, padding=2),
            nn.ReLU(),
            nn.Conv2d(16, 32, 3, padding=1),
            nn.MaxPool2d(2),
            nn.BatchNorm2d(32),
            nn.ReLU(),
            nn.Conv2d(32, 48, 3, stride=2, padding=1),
            nn.BatchNorm2d(48),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(48 * math.ceil(math.ceil(self.side / 2) // 2 / 2) ** 2, 100),
            nn.ReLU(),
        )

    def forward(self, rows: Tensor) -> Tensor:
        images = rows.reshape(-1, 1, self.side, self.side)
        if self.training:
            images = _jittered(images)
        hidden: Tensor = self.layers(images.to(memory_format=torch.channels_last))
        return hidden / (hidden.square().sum(1, keepdim=True) / 4 + 1e-3).sqrt()


def _jittered(images: Tensor) -> Tensor:
    """Each image a little shifted, stretched and turned, which leaves its reward the same."""
    noise = torch.randn(len(images), 2, 3, device=images.device)
    maps = (torch.eye(2, 3, device=images.device) + 0.07 * noise).to(images.dtype)
    grid = nn.functional.affine_grid(maps, list(images.shape), align_corners=False)
    return nn.functional.grid_sample(images, grid, align_corners=False)
