"""Hamiltonian Monte Carlo finds the moments of a banana-shaped density."""

import torch
from torch import Tensor
from torch.func import grad

STEP = 0.2
LEAPS = 8
DRAWS = 2000


def potential(q: Tensor) -> Tensor:
    # x is normal about 1, and y is normal about x^2 / 4, both with a variance of 1.
    x, y = q[0], q[1]
    return 0.5 * ((x - 1).square() + (y - 0.25 * x.square()).square())


def energy(q: Tensor, p: Tensor) -> float:
    return (potential(q) + 0.5 * p.square().sum()).item()


def leapfrog(q: Tensor, p: Tensor) -> tuple[Tensor, Tensor]:
    for _ in range(LEAPS):
        q = q + 0.5 * STEP * p
        p = p - STEP * grad(potential)(q)
        q = q + 0.5 * STEP * p
    return q, p


def main() -> None:
    torch.manual_seed(0)
    q = torch.zeros(2, dtype=torch.float64)
    draws = []
    for _ in range(DRAWS):
        p = torch.randn_like(q)
        new_q, new_p = leapfrog(q, p)
        if torch.rand(()).log() < energy(q, p) - energy(new_q, new_p):
            q = new_q
        draws.append(q)
    samples = torch.stack(draws)
    mean, variance = samples.mean(0), samples.var(0)
    print(f"mean {mean}, variance {variance}")
    assert (mean - torch.tensor([1.0, 0.5])).abs().max() < 0.1
    assert (variance - torch.tensor([1.0, 1.375])).abs().max() < 0.2


if __name__ == "__main__":
    main()
