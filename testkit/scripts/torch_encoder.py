"""A small encoder, whose head is as wide as the wrong layer."""

import math

import torch
from torch import nn

BATCH, LENGTH, WIDTH, HEADS, HIDDEN, CLASSES = 4, 16, 32, 4, 64, 10


def positions(length, width):
    steps = torch.arange(length).unsqueeze(1)
    rates = torch.exp(torch.arange(0, width, 2) * (-math.log(10000.0) / width))
    return torch.cat([torch.sin(steps * rates), torch.cos(steps * rates)], dim=1)


class Block(nn.Module):
    def __init__(self, width, heads, hidden):
        super().__init__()
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)
        self.norm = nn.LayerNorm(width)
        self.up, self.down = nn.Linear(width, hidden), nn.Linear(hidden, width)

    def forward(self, x):
        x = x + self.attention(x, x, x)[0]
        return x + self.down(torch.relu(self.up(self.norm(x))))


def count_parameters(module):
    return sum(parameter.numel() for parameter in module.parameters())


def accuracy(logits, labels):
    return (logits.argmax(-1) == labels).float().mean().item()


def classify(blocks, head, x):
    x = x + positions(LENGTH, WIDTH)
    for block in blocks:
        x = block(x)
    return head(x.mean(dim=1))


def main():
    torch.manual_seed(0)
    blocks = [Block(WIDTH, HEADS, HIDDEN) for _ in range(2)]
    head = nn.Linear(HIDDEN, CLASSES)
    print("parameters:", sum(map(count_parameters, [*blocks, head])))
    for step in range(3):
        x = torch.randn(BATCH, LENGTH, WIDTH)
        labels = torch.randint(CLASSES, (BATCH,))
        with torch.no_grad():
            logits = classify(blocks, head, x)
        print(step, accuracy(logits, labels))


if __name__ == "__main__":
    main()
