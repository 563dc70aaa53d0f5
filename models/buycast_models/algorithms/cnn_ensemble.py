"""The trained half of the ensemble of image networks: fully connected layers over their merged features."""

from dataclasses import dataclass

import numpy as np

from buycast_models.predictors.network import Network

_MOMENTUM = 0.9
_LONGEST_GRADIENT = 1.0
_HELD_SHARE = 0.15
_PATIENCE = 5


@dataclass(frozen=True)
class CnnEnsemble:
    """The method of "The Prediction of Consumer Behavior from Social Media Activities", section 3.

    The defaults are the paper's, but for `map_size`. The backbones stay as they were pretrained.
    """

    map_size: int = 64
    units: int = 2048
    dropout: float = 0.4
    learning_rate: float = 0.006
    batch_size: int = 64
    epochs: int = 80
    random_state: int = 0

    def fit(self, x: np.ndarray, y: np.ndarray, classes: int) -> Network:
        """Descend on the cross entropy, and keep the epoch that did best on rows held out for that."""
        import torch
        from torch.nn.functional import cross_entropy

        torch.set_num_threads(1)
        # Folds run side by side, so PyTorch's shared generator would make the result depend on timing.
        random = torch.Generator().manual_seed(self.random_state)
        centre, spread = x.mean(axis=0), x.std(axis=0)
        # The floor keeps a channel that hardly ever fires from being blown up.
        scale = np.maximum(spread, max(0.1 * spread.mean(), 1e-6))
        inputs, targets = torch.from_numpy(x - centre).div_(torch.from_numpy(scale)), torch.from_numpy(y)
        first = torch.randn(x.shape[1], self.units, generator=random) / x.shape[1] ** 0.5
        rates = torch.from_numpy(np.bincount(y, minlength=classes).clip(1) / len(y)).float()
        layers = [first, torch.zeros(self.units), torch.zeros(self.units, classes), rates.log()]
        optimizer = torch.optim.SGD([part.requires_grad_() for part in layers], self.learning_rate, _MOMENTUM)

        def loss(rows: torch.Tensor, dropout: float) -> torch.Tensor:
            def dropped(values: torch.Tensor) -> torch.Tensor:
                return values * (torch.rand(values.shape, generator=random) >= dropout) / (1 - dropout)

            hidden = (dropped(inputs[rows]) @ layers[0] + layers[1]).relu()
            return cross_entropy(dropped(hidden) @ layers[2] + layers[3], targets[rows])

        order, cut = torch.randperm(len(y), generator=random), max(1, int(_HELD_SHARE * len(y)))
        held, rest = order[:cut], order[cut:]
        losses: list[float] = []
        while len(losses) < self.epochs and (not losses or len(losses) - np.argmin(losses) <= _PATIENCE):
            for rows in rest[torch.randperm(len(rest), generator=random)].split(self.batch_size):
                optimizer.zero_grad()
                loss(rows, self.dropout).backward()
                torch.nn.utils.clip_grad_norm_(layers, _LONGEST_GRADIENT)
                optimizer.step()
            with torch.no_grad():
                losses.append(float(loss(held, 0)))
            if losses[-1] <= min(losses):
                best = [part.detach().numpy().copy() for part in layers]
        inner = best[0] / scale[:, None]
        intercepts = [(best[1] - centre @ inner).astype(np.float64), best[3].astype(np.float64)]
        seen = (values.astype(np.float64) for values in (centre, x.min(axis=0), x.max(axis=0)))
        return Network([inner, best[2]], intercepts, *seen)
