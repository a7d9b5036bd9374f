"""CASA's loss for one example."""

import torch
from torch import Tensor

from engine.casa.estimator import stretches
from engine.casa.network import Acoustics, CasaNetwork, Prompt
from engine.windows import FRAME_RATE
from train.casa.examples import Example
from train.recipe import CasaRecipe


def tolerance_loss(estimate: Tensor, mark: float, tolerance: float) -> Tensor:
    """Nothing within the tolerance: sound alone cannot fix a level more closely than that."""
    return torch.relu((estimate - mark).abs() - tolerance) ** 2


def listen(network: CasaNetwork, example: Example) -> Acoustics:
    most = network.settings.stretch_seconds * FRAME_RATE
    return network.listen(stretches(example.audio, most), example.part, example.timing)


def predict(network: CasaNetwork, example: Example) -> Tensor:
    """From whatever the example has. Audio alone is the auxiliary head's to score."""
    if not example.passage:
        return listen(network, example).estimate
    if example.audio:
        return torch.mean(network([Prompt(listen(network, example), example.passage)]))
    if example.tokens is not None:
        return torch.mean(network.score(example.tokens))
    return torch.mean(network([Prompt(passage=example.passage)]))


def loss(network: CasaNetwork, example: Example, recipe: CasaRecipe) -> Tensor:
    if not (example.audio and example.passage):
        return (predict(network, example) - example.score) ** 2
    acoustics = listen(network, example)
    prompt = Prompt(acoustics, example.passage)
    # The contributions come from passes with a side missing, so the LLM has to have seen such.
    if torch.rand(()) < recipe.side_dropout:
        prompt = Prompt(acoustics) if torch.rand(()) < 0.5 else Prompt(passage=example.passage)
    auxiliary = tolerance_loss(acoustics.estimate, example.score, recipe.tolerance)
    return (
        torch.mean(network([prompt])) - example.score
    ) ** 2 + recipe.auxiliary_weight * auxiliary
