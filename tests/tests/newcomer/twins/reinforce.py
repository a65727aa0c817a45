"""REINFORCE learns to walk to the far end of a corridor."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.distributions import Categorical

CELLS = 6
MAX_STEPS = 30
DISCOUNT = 0.9


@dataclass
class Corridor:
    position: int = 0

    def observe(self) -> Tensor:
        return F.one_hot(torch.tensor(self.position), CELLS).float()

    def step(self, action: int) -> tuple[float, bool]:
        self.position = self.position + 1 if action == 1 else max(self.position - 1, 0)
        done = self.position == CELLS - 1
        return (1.0 if done else -0.05), done


def play(policy: nn.Module) -> tuple[list[Tensor], list[float]]:
    corridor, log_probs, rewards = Corridor(), [], []
    for _ in range(MAX_STEPS):
        choices = Categorical(logits=policy(corridor.observe()))
        action = choices.sample()
        reward, done = corridor.step(int(action))
        log_probs.append(choices.log_prob(action))
        rewards.append(reward)
        if done:
            break
    return log_probs, rewards


def main() -> None:
    torch.manual_seed(0)
    policy = nn.Sequential(nn.Linear(CELLS, 16), nn.Tanh(), nn.Linear(16, 2))
    adam = torch.optim.Adam(policy.parameters(), lr=1e-2)
    for _ in range(200):
        log_probs, returns = play(policy)
        for t in reversed(range(len(returns) - 1)):
            returns[t] += DISCOUNT * returns[t + 1]
        adam.zero_grad()
        (-torch.stack(log_probs) * torch.tensor(returns)).sum().backward()
        adam.step()
    steps = sum(len(play(policy)[1]) for _ in range(20)) / 20
    print(f"{steps} steps an episode")
    # The best policy takes 5 steps, and a random one about 20.
    assert steps < 5.5


if __name__ == "__main__":
    main()
