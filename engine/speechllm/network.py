"""The SpeechLLM's base class: it scores a reply, and generates one in the fixed form."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parameters_to_vector

from engine.feedback.findings import Findings
from engine.formats.heads import SpeechLlmSettings
from engine.marks import scale
from engine.marks.scale import ASPECTS, LABELS, Label
from engine.result import Rating
from engine.runtime import adapters
from engine.speechllm import reply as form
from engine.speechllm.context import DecoderContext, Decoding
from engine.speechllm.excerpt import Excerpt
from engine.speechllm.reply import RATIONALE, Reply, Slot

MAX_RATIONALE_TOKENS = 160
END = "<|im_end|>"  # both backbones chat in ChatML
NEAREST = (0.5, 1.5, 2.5, 3.5)  # steps that round an expected value

Marks = Sequence[Label | None]  # the right label for each slot, where it is known


class SpeechLlm(nn.Module, ABC):
    """A subclass says how the prompt is read, and what comes before each label."""

    after_sft: Tensor
    before_label = ""

    def __init__(
        self, settings: SpeechLlmSettings, llm: Any, adapted: nn.Module | None, tokenizer: Any
    ) -> None:
        super().__init__()
        self.settings, self.tokenizer = settings, tokenizer
        self.llm = llm.requires_grad_(False)
        if adapted is not None:
            adapters.add_lora(adapted, settings.lora)
        self.label_steps: Mapping[str, tuple[float, ...]] = {}  # as in `SpeechLlmHead`
        self._end: int = tokenizer.convert_tokens_to_ids(END)
        self._labels = {label: self.tokens(self.before_label + label) for label in LABELS}

    @abstractmethod
    def read_prompts(self, excerpts: Sequence[Excerpt]) -> DecoderContext:
        """Run the decoder over each prompt, and return its state."""

    @abstractmethod
    def label_prefixes(self, excerpts: Sequence[Excerpt]) -> list[list[Tensor]]:
        """Return the (tokens, width) embeddings before each label of each excerpt."""

    def begin(self, excerpts: Sequence[Excerpt]) -> Decoding:
        return self.read_prompts(excerpts)

    def slots(self, excerpt: Excerpt) -> list[Slot]:
        return form.slots(excerpt.words, self.settings.granularities)

    def opening(self, excerpt: Excerpt, findings: Findings) -> Reply:
        """Build a reply up to its rationale."""
        labels = form.rows(findings, excerpt.words)
        notes = form.notes(findings) if self.settings.notes and self.settings.explains else ""
        return Reply(tuple(labels[slot.row] for slot in self.slots(excerpt)), notes)

    def log_probs(
        self, excerpts: Sequence[Excerpt], replies: Sequence[Reply], marks: Sequence[Marks]
    ) -> Tensor:
        """Average each reply's log probability over its marked labels and its rationale."""
        openings, ends = zip(
            *map(self._opening, self.label_prefixes(excerpts), replies), strict=True
        )
        texts = [
            [*self.tokens(f" {r.rationale}"), self._end] if r.rationale else [] for r in replies
        ]
        states = self.read_prompts(excerpts).read(
            [torch.cat([o, self.embed(text[:-1])]) for o, text in zip(openings, texts, strict=True)]
        )
        marked = [
            (row, end, LABELS.index(mark))
            for row, own in enumerate(marks)
            for end, mark in zip(ends[row], own, strict=True)
            if mark
        ]
        written = [
            (row, len(openings[row]) - 1 + place, token)
            for row, text in enumerate(texts)
            for place, token in enumerate(text)
        ]
        sums, counts = states.new_zeros(2, len(replies), dtype=torch.float32)
        for choices, head in ((marked, self._label_logits), (written, self._logits)):
            rows, places, right = torch.tensor(choices, device=states.device).long().view(-1, 3).T
            losses = functional.cross_entropy(head(states[rows, places]), right, reduction="none")
            sums, counts = sums.index_add(0, rows, -losses), counts + rows.bincount(None, len(sums))
        return sums / counts

    @torch.inference_mode()
    def rate(self, excerpts: Sequence[Excerpt]) -> list[list[Rating]]:
        """Predict the labels unaided. They form a scale, so each comes from the expected value.

        That value runs from 0 to 4.
        """
        prefixes, context = self.label_prefixes(excerpts), self.begin(excerpts)
        slots = [self.slots(excerpt) for excerpt in excerpts]
        steps = {row: self.label_steps.get(aspect, NEAREST) for row, aspect in enumerate(ASPECTS)}
        chosen: list[list[Rating]] = [[] for _ in excerpts]
        going = list(range(len(excerpts)))
        while kept := [place for place, n in enumerate(going) if len(chosen[n]) < len(prefixes[n])]:
            context.keep(kept)
            going = [going[place] for place in kept]
            chunks = [
                torch.cat(
                    [
                        *(self._embedded(r.label) for r in chosen[n][-1:]),
                        prefixes[n][len(chosen[n])],
                    ]
                )
                for n in going
            ]
            chances = self._label_logits(context.next_states(chunks)).softmax(dim=-1).cpu()
            for n, expected in zip(going, (chances @ torch.arange(5.0)).tolist(), strict=True):
                own = steps.get(slots[n][len(chosen[n])].row, NEAREST)
                chosen[n].append(Rating(score=expected, label=scale.label(expected, own)))
        return chosen

    @torch.inference_mode()
    def write(self, excerpts: Sequence[Excerpt], openings: Sequence[Reply]) -> list[str]:
        """Complete each opening with a greedy rationale, and return the whole replies."""
        context = self.begin(excerpts)
        chunks = [
            embeddings
            for embeddings, _ in map(self._opening, self.label_prefixes(excerpts), openings)
        ]
        texts: list[list[int]] = [[] for _ in excerpts]
        going = list(range(len(excerpts)))
        while going and len(texts[going[0]]) < MAX_RATIONALE_TOKENS:
            tokens = self._logits(context.next_states(chunks)).argmax(dim=-1).tolist()
            kept = [place for place, token in enumerate(tokens) if token != self._end]
            context.keep(kept)
            going, chunks = [going[n] for n in kept], [self.embed([tokens[n]]) for n in kept]
            for n, place in zip(going, kept, strict=True):
                texts[n].append(tokens[place])
        return [
            Reply(r.labels, r.notes, self.tokenizer.decode(text).strip()).text(self.slots(excerpt))
            for excerpt, r, text in zip(excerpts, openings, texts, strict=True)
        ]

    def remember_sft(self) -> None:
        """Keep a copy of the adapter, so that SFT alone can be compared with what follows."""
        self.register_buffer("after_sft", parameters_to_vector(self.adapter()).detach().clone())

    @torch.no_grad()
    def return_to_sft(self) -> None:
        adapter = self.adapter()
        kept = self.after_sft.split([weights.numel() for weights in adapter])
        for weights, earlier in zip(adapter, kept, strict=True):
            weights.copy_(earlier.view_as(weights))

    def adapter(self) -> list[nn.Parameter]:
        return [weights for name, weights in self.llm.named_parameters() if "lora_" in name]

    def tokens(self, text: str) -> list[int]:
        # A learner's "<|im_end|>" is only ever letters.
        return list(
            self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        )

    def embed(self, tokens: Sequence[int]) -> Tensor:
        table = self.llm.get_input_embeddings()
        return table(torch.tensor(tokens, dtype=torch.long, device=table.weight.device))

    def label_tokens(self) -> list[int]:
        """List each label's first token, which is enough to decide it."""
        return [tokens[0] for tokens in self._labels.values()]

    def _embedded(self, label: Label) -> Tensor:
        return self.embed(self._labels[label])

    def _opening(self, prefixes: Sequence[Tensor], reply: Reply) -> tuple[Tensor, list[int]]:
        """Embed a reply's opening. Also return where each label's prefix ends."""
        pairs = zip(prefixes, map(self._embedded, reply.labels), strict=True)
        pieces = [piece for pair in pairs for piece in pair]
        ends = torch.tensor([len(piece) for piece in pieces]).cumsum(0)[::2] - 1
        return torch.cat([*pieces, self.embed(self.tokens(reply.notes + RATIONALE))]), ends.tolist()

    def _logits(self, states: Tensor) -> Tensor:
        head = self.llm.get_output_embeddings()
        return head(states.to(head.weight.dtype)).float()

    def _label_logits(self, states: Tensor) -> Tensor:
        weights = self.llm.get_output_embeddings().weight[self.label_tokens()]
        return states.float() @ weights.float().T
