"""A vision transformer, sized by constants, tells which row of a noisy image is bright."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

SIDE = 8
PATCH = 4
WIDTH = 16
HEADS = 2
DEPTH = 2
CLASSES = 4
TOKENS = (SIDE // PATCH) ** 2 + 1


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(WIDTH)
        self.attention = nn.MultiheadAttention(WIDTH, HEADS, batch_first=True)
        self.norm2 = nn.LayerNorm(WIDTH)
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH))

    def forward(self, x: Tensor) -> Tensor:
        h = self.norm1(x)
        x = x + self.attention(h, h, h)[0]
        return x + self.mlp(self.norm2(x))


class Vit(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Conv2d(1, WIDTH, PATCH, PATCH)
        self.class_token = nn.Parameter(torch.zeros(1, WIDTH))
        self.positions = nn.Parameter(0.5 * torch.randn(TOKENS, WIDTH))
        self.blocks = nn.Sequential(*(Block() for _ in range(DEPTH)))
        self.norm = nn.LayerNorm(WIDTH)
        self.head = nn.Linear(WIDTH, CLASSES)

    def forward(self, images: Tensor) -> Tensor:
        patches = self.patches(images).flatten(2).transpose(1, 2)
        class_token = self.class_token.expand(images.size(0), 1, WIDTH)
        x = self.blocks(torch.cat([class_token, patches], dim=1) + self.positions)
        return self.head(self.norm(x[:, 0]))


def examples(count: int) -> tuple[Tensor, Tensor]:
    labels = torch.randint(CLASSES, (count,))
    rows = F.one_hot(labels, CLASSES).float().repeat_interleave(SIDE // CLASSES, dim=1)
    return rows.view(count, 1, SIDE, 1) + 0.5 * torch.randn(count, 1, SIDE, SIDE), labels


def main() -> None:
    torch.manual_seed(0)
    model = Vit()
    adam = torch.optim.AdamW(model.parameters(), lr=1e-2)
    for _ in range(60):
        images, labels = examples(16)
        adam.zero_grad()
        F.cross_entropy(model(images), labels).backward()
        adam.step()
    images, labels = examples(200)
    with torch.no_grad():
        accuracy = (model(images).argmax(1) == labels).float().mean().item()
    print(f"accuracy {accuracy:.2f}")
    assert accuracy > 0.9


if __name__ == "__main__":
    main()
