"""A character LSTM learns a sentence, and writes it again from its first letter."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

TEXT = "the quick brown fox jumps over the lazy dog"
VOCAB = 27
EMBED = 8
HIDDEN = 32

State = tuple[Tensor, Tensor]


class CharLstm(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(VOCAB, EMBED)
        self.lstm = nn.LSTM(EMBED, HIDDEN, batch_first=True)
        self.head = nn.Linear(HIDDEN, VOCAB)

    def forward(self, tokens: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        hidden, state = self.lstm(self.embedding(tokens), state)
        return self.head(hidden), state


@torch.no_grad()
def sample(model: CharLstm, first: int, length: int, temperature: float) -> list[int]:
    tokens, state = [first], None
    while len(tokens) < length:
        logits, state = model(torch.tensor([tokens[-1:]]), state)
        tokens.append(int(torch.multinomial((logits[0, -1] / temperature).softmax(-1), 1)))
    return tokens


def main() -> None:
    torch.manual_seed(0)
    alphabet = sorted(set(TEXT))
    ids = [alphabet.index(c) for c in TEXT]
    x, y = torch.tensor([ids[:-1]]), torch.tensor([ids[1:]])
    model = CharLstm()
    adam = torch.optim.Adam(model.parameters(), lr=2e-2)
    for _ in range(100):
        adam.zero_grad()
        logits, _ = model(x)
        F.cross_entropy(logits.flatten(0, 1), y.flatten()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        adam.step()
    written = "".join(alphabet[i] for i in sample(model, ids[0], len(ids), 0.5))
    print(written)
    assert written == TEXT


if __name__ == "__main__":
    main()
