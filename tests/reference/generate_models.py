"""Writes models/: what two pretrained models compute in f64 on fixed inputs, and what timm makes of some pictures.

    python generate_models.py [--out DIR]

The models load by name, and no weights are stored.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
import torch.nn.functional as F
from PIL import Image
from safetensors.torch import save_file
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer

Tensors = dict[str, Tensor]

GPT, RESNET = "distilbert/distilgpt2", "timm/resnet18.a1_in1k"
TEXT, NEW_TOKENS = "The river runs past the old mill, and every spring the", 20
LABEL = 7
PICTURE_SIZES = [(500, 333), (301, 452), (235, 238), (40, 30), (2400, 1800), (20, 1001)]


def gradient_norms(model: Any, loss: Tensor) -> Tensors:
    names, params = zip(*model.named_parameters(), strict=True)
    return {f"grad_norm.{n}": g.norm() for n, g in zip(names, torch.autograd.grad(loss, params), strict=True)}


@torch.no_grad()
def greedy(model: Any, ids: Tensor) -> Tensors:
    tokens, margins, cache = [], [], None
    for _ in range(NEW_TOKENS):
        result = model(ids[None], past_key_values=cache, use_cache=True)
        best = result.logits[0, -1].topk(2)
        cache, ids = result.past_key_values, best.indices[:1]
        tokens.append(ids)
        margins.append(best.values[0] - best.values[1])
    return dict(greedy=torch.cat(tokens), greedy_margin=torch.stack(margins))


def run_gpt(model: Any, ids: Tensor) -> Tensors:
    result = model(ids[None], output_hidden_states=True)
    logits = result.logits[0]
    loss = F.cross_entropy(logits[:-1], ids[1:])
    tensors = dict(
        ids=ids,
        hidden=torch.cat(result.hidden_states)[:, -1, :16],
        logits_first=logits[:, :64],
        logits_last_row=logits[-1, ::50],
        logsumexp=logits.logsumexp(1),
        argmax=logits.argmax(1),
        loss=loss,
    )
    return tensors | gradient_norms(model, loss) | greedy(model, ids)


def run_resnet(model: Any) -> Tensors:
    a, b = 0.05, 0.11
    c, i, j = torch.meshgrid(*(torch.arange(n, dtype=torch.float64) for n in (3, 224, 224)), indexing="ij")
    x = (torch.sin(a * (c + 1) * i + b * j) + torch.cos(a * b * i * j + c) / 2).float().double()[None]
    features, stages = model.forward_intermediates(x)
    logits = model.forward_head(features)
    loss = F.cross_entropy(logits, torch.tensor([LABEL]))
    tensors = dict(
        image_patch=x[0, :, -2:, -4:],
        stage_means=torch.stack([stage[0, :16].mean((1, 2)) for stage in stages]),
        logits=logits[0],
        top5=logits[0].topk(5).indices,
        loss=loss,
    )
    return tensors | gradient_norms(model, loss)


def picture(width: int, height: int) -> Image.Image:
    """Slopes with sharp edges, which show a shift of one pixel or another filter."""
    y, x, c = np.meshgrid(np.arange(height), np.arange(width), np.arange(3), indexing="ij")
    return Image.fromarray((48 + (x * (c + 2) + y * (7 - 2 * c)) % 160).astype(np.uint8))


def prepare_pictures(model: Any) -> Tensors:
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    inputs = {f"{width}x{height}": prepare(picture(width, height)) for width, height in PICTURE_SIZES}
    classes = model(inputs["500x333"].double()[None])[0].topk(5).indices
    return {name: planes[:, ::13, ::13] for name, planes in inputs.items()} | dict(classes=classes)


def write(out: Path) -> None:
    ids = torch.tensor(AutoTokenizer.from_pretrained(GPT)(TEXT).input_ids)
    gpt: Any = AutoModelForCausalLM.from_pretrained(GPT, use_kernels=False)
    resnet = timm.create_model(f"hf-hub:{RESNET}", pretrained=True).eval().double()
    files = dict(
        distilgpt2=run_gpt(gpt.eval().double(), ids), resnet18=run_resnet(resnet), pictures=prepare_pictures(resnet)
    )
    out.mkdir(parents=True, exist_ok=True)
    for stem, tensors in files.items():
        tensors = {name: t.detach().clone(memory_format=torch.contiguous_format) for name, t in tensors.items()}
        save_file(tensors, out / f"{stem}.safetensors", {"torch": torch.__version__.split("+")[0]})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "models")
    torch.set_num_threads(1)
    write(parser.parse_args().out)
