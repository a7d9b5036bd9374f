"""Cache a frozen LLM's states for each text, so that training reads it only once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray

from engine.casa.network import CasaNetwork, Prompt
from engine.casa.prompt_text import answers_text
from train.cache import cached
from train.casa.examples import CasaExample
from train.progress import progress


def with_tokens(texts: Sequence[CasaExample], network: CasaNetwork) -> list[CasaExample]:
    settings = network.settings
    if settings.llm_lora:
        return list(texts)

    @torch.no_grad()
    def read(example: CasaExample) -> NDArray[np.float16]:
        return network.hidden_states([Prompt(passage=example.passage)])[0].half().cpu().numpy()

    done = []
    for example in progress(texts, "Reading"):
        key = (
            settings.llm,
            settings.llm_layers,
            settings.rubric,
            answers_text(example.passage, settings),
        )
        done.append(replace(example, tokens=torch.from_numpy(cached(partial(read, example), *key))))
    return done
