"""The CASA network: an acoustic branch whose summary an LLM reads beside the transcript."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from engine import adapters, backbones
from engine.bundle import CasaSettings
from engine.casa import script
from engine.casa.aggregator import Aggregator
from engine.casa.script import Passage
from engine.encoder import encoder_width
from engine.timing import Timing

MAX_TEXT_TOKENS = 1024
MID_SCALE = 3.0


@dataclass(frozen=True)
class Acoustics:
    """All that the LLM is told about the audio."""

    soft_tokens: Tensor  # (soft tokens, LLM width)
    estimate: Tensor  # (), the auxiliary head's
    timing: Timing


@dataclass(frozen=True)
class Prompt:
    """Either side may be missing."""

    acoustics: Acoustics | None = None
    passage: Passage = ()


class ScoreHead(nn.Module):
    """Linear on the last token, as in the paper; or the mean of a score for every token."""

    def __init__(self, settings: CasaSettings, llm_width: int) -> None:
        super().__init__()
        width = len(settings.llm_layers) * llm_width
        self.last_only = settings.pooling == "last"
        last = nn.Linear(settings.hidden or width, 1)
        nn.init.constant_(last.bias, MID_SCALE)
        hidden = (nn.Linear(width, settings.hidden), nn.GELU()) if settings.hidden else ()
        self.layers = nn.Sequential(*hidden, last)

    def forward(self, tokens: Tensor) -> Tensor:
        """(tokens, layers, LLM width) to ()."""
        tokens = (tokens[-1:] if self.last_only else tokens).float()
        level = functional.layer_norm(tokens, tokens.shape[-1:]).flatten(1)
        return torch.mean(self.layers(level))


class CasaNetwork(nn.Module):
    def __init__(self, settings: CasaSettings) -> None:
        super().__init__()
        self.settings = settings
        source = backbones.download(settings.llm)
        self.tokenizer = AutoTokenizer.from_pretrained(source)
        llm = AutoModel.from_pretrained(source, dtype=torch.float32).requires_grad_(False)
        llm.layers = llm.layers[: max(settings.llm_layers)]
        if lora := settings.llm_lora:
            adapters.add_lora(llm, lora)
        self.llm = llm
        width, llm_width = settings.width, llm.config.hidden_size
        self.aggregator = Aggregator(settings, encoder_width(settings.backbone))
        self.projector = nn.Sequential(
            nn.Linear(width, width),
            nn.GELU(),
            nn.Linear(width, settings.soft_tokens * llm_width),
            nn.Unflatten(0, (settings.soft_tokens, llm_width)),
        )
        self.auxiliary = nn.Linear(width, 1)
        nn.init.constant_(self.auxiliary.bias, MID_SCALE)
        self.score = ScoreHead(settings, llm_width)

    def listen(
        self, stretches: Sequence[Sequence[Tensor]], part: int | None, timing: Timing
    ) -> Acoustics:
        """A stretch is up to two minutes of answers' frames. Several are averaged by length."""
        summaries = torch.stack([self.aggregator(answers, part) for answers in stretches])
        lengths = summaries.new_tensor([sum(map(len, answers)) for answers in stretches])
        summary = lengths @ summaries / lengths.sum()  # (width,)
        return Acoustics(self.projector(summary), self.auxiliary(summary)[0], timing)

    def read(self, prompts: Sequence[Prompt]) -> list[Tensor]:
        """The LLM's states after the rubric: (tokens, layers, LLM width) for each prompt."""
        inputs = [self.embed(prompt) for prompt in prompts]
        # Padding comes last, where a causal model's earlier tokens cannot see it.
        padded = pad_sequence([torch.cat(halves) for halves in inputs], batch_first=True)
        hidden = self.llm(inputs_embeds=padded, output_hidden_states=True, use_cache=False)
        states = torch.stack([hidden.hidden_states[n] for n in self.settings.llm_layers], dim=2)
        return [
            row[len(opening) : len(opening) + len(rest)]
            for row, (opening, rest) in zip(states, inputs, strict=True)
        ]

    def embed(self, prompt: Prompt) -> tuple[Tensor, Tensor]:
        """Soft tokens, estimate and rubric; then the answers and the timing."""
        before, after = self._tokens(self.settings.rubric), []
        if acoustics := prompt.acoustics:
            before = self._tokens(script.estimate_text(acoustics.estimate.item())) + before
            after = self._tokens(script.timing_text(acoustics.timing))
        answers = self._tokens(script.answers_text(prompt.passage, self.settings))
        answers = answers[: MAX_TEXT_TOKENS - len(before) - len(after)]
        table = self.llm.get_input_embeddings()
        opening, rest = (
            table(torch.tensor(ids, dtype=torch.long, device=table.weight.device))
            for ids in (before, answers + after)
        )
        return (torch.cat([acoustics.soft_tokens, opening]) if acoustics else opening), rest

    def forward(self, prompts: Sequence[Prompt]) -> Tensor:
        return torch.stack([self.score(tokens) for tokens in self.read(prompts)])  # (prompts,)

    def _tokens(self, text: str) -> list[int]:
        # A learner's "<|im_end|>" is only ever letters.
        return list(
            self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        )
