"""A variational autoencoder learns noisy copies of four binary patterns."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

PIXELS = 16
HIDDEN = 32
LATENT = 2


class Vae(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(PIXELS, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 2 * LATENT))
        self.decoder = nn.Sequential(nn.Linear(LATENT, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, PIXELS))


def negative_elbo(model: Vae, x: Tensor) -> Tensor:
    mean, log_var = model.encoder(x).chunk(2, dim=1)
    z = mean + (0.5 * log_var).exp() * torch.randn_like(mean)
    reconstruction = F.binary_cross_entropy_with_logits(model.decoder(z), x, reduction="sum")
    divergence = -0.5 * (1 + log_var - mean.square() - log_var.exp()).sum()
    return (reconstruction + divergence) / x.size(0)


def main() -> None:
    torch.manual_seed(0)
    patterns = torch.eye(4).repeat_interleave(PIXELS // 4, dim=1)
    data = torch.bernoulli(0.02 + 0.96 * patterns.repeat(128, 1))
    model = Vae()
    adam = torch.optim.Adam(model.parameters(), lr=1e-2)
    for _ in range(30):
        for x in torch.utils.data.DataLoader(data, batch_size=32, shuffle=True):
            adam.zero_grad()
            negative_elbo(model, x).backward()
            adam.step()
    with torch.no_grad():
        loss = negative_elbo(model, data).item()
    print(f"negative ELBO {loss:.2f}")
    # The data's entropy, 2.95, bounds it from below. A model that ignores its latent gets 9.2.
    assert 2.95 < loss < 4.5


if __name__ == "__main__":
    main()
