"""Fitting one small network, to cases whose answer may be known only to be one of several."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.utils.parametrize import register_parametrization

from rosewire_shared.knowledge.files import BUNDLED, MODELS_FILE
from rosewire_shared.knowledge.network import Network

_BATCH = 512


class Cases(NamedTuple):
    features: np.ndarray
    allowed: np.ndarray  # For each case and answer, whether that answer would be right.
    weights: np.ndarray

    @classmethod
    def joined(cls, groups: Sequence["Cases"]) -> "Cases":
        return cls(*map(np.concatenate, zip(*groups, strict=True)))


class Model(NamedTuple):
    features: Sequence[str]
    answers: Sequence[str]
    layers: list[np.ndarray]  # As in a Network.


def fit(
    cases: Cases,
    units: int,
    steps: int,
    decay: float,
    dropout: float = 0.0,
    signs: np.ndarray | None = None,
    seed: int = 0,
) -> list[np.ndarray]:
    """Gives the layers. With a feature whose sign is 1, the second answer's chance can only rise; with -1, fall."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    mean, spread = cases.features.mean(axis=0), cases.features.std(axis=0) + 1e-3
    features = torch.tensor((cases.features - mean) / spread, dtype=torch.float32)
    allowed = torch.tensor(cases.allowed)
    hidden, output = torch.nn.Linear(len(mean), units), torch.nn.Linear(units, allowed.shape[1])
    model = torch.nn.Sequential(torch.nn.Dropout(dropout), hidden, torch.nn.ReLU(), output)
    if signs is not None:
        # Half of the units find reasons for the second answer, and the others reasons against.
        sides = torch.arange(units) % 2 * 2 - 1
        register_parametrization(hidden, "weight", _Signed(sides[:, None] * torch.tensor(signs)))
        register_parametrization(output, "weight", _Signed(torch.stack([-sides, sides])))
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, steps)
    for batch in torch.multinomial(torch.tensor(cases.weights), steps * _BATCH, True).split(_BATCH):
        logs = model(features[batch]).log_softmax(dim=1)
        optimiser.zero_grad()
        loss = -logs.masked_fill(~allowed[batch], -torch.inf).logsumexp(dim=1).mean()
        (loss + decay / 2 * (hidden.weight.square().sum() + output.weight.square().sum())).backward()
        optimiser.step()
        schedule.step()
    first, second = (layer.weight.detach().numpy().T for layer in (hidden, output))
    first = first / spread[:, None]
    return [
        np.vstack([first, hidden.bias.detach().numpy() - mean @ first]),
        np.vstack([second, output.bias.detach().numpy()]),
    ]


def averaged(fits: list[list[np.ndarray]]) -> list[np.ndarray]:
    """Gives the layers of one wider network, whose log odds are the mean of these networks'."""
    hiddens, outputs = zip(*fits, strict=True)
    output = np.vstack([*(layer[:-1] for layer in outputs), sum(layer[-1] for layer in outputs)])
    return [np.hstack(hiddens), output / len(fits)]


class _Signed(torch.nn.Module):
    """Gives each weight its sign, unless that is 0."""

    def __init__(self, signs: torch.Tensor) -> None:
        super().__init__()
        self.signs = signs

    def forward(self, weights: torch.Tensor) -> torch.Tensor:
        return torch.where(self.signs == 0, weights, weights.abs() * self.signs)


def network_of(model: Model) -> Network:
    return Network(*(np.ascontiguousarray(layer, np.float32) for layer in model.layers))


def write_models(folder: Path, **models: Model) -> None:
    """Writes these models, beside the others that the folder has or, failing that, the bundled ones."""
    path = folder / MODELS_FILE
    known = json.loads((path if path.exists() else BUNDLED / MODELS_FILE).read_bytes())
    for name, model in models.items():
        layers = dict(zip(Network._fields, map(_rounded, model.layers), strict=True))
        known[name] = {"features": model.features, "answers": model.answers} | layers
    path.write_text(
        "{\n" + ",\n".join(f'"{name}": {json.dumps(model)}' for name, model in known.items()) + "\n}\n"
    )


def _rounded(layer: np.ndarray) -> list[list[float]]:
    return (layer.astype(float).round(4) + 0.0).tolist()
