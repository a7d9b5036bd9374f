import gzip
import json

import pytest
import torch
from tokenizers.pre_tokenizers import ByteLevel
from transformers import (
    AutoTokenizer,
    LlamaConfig,
    LlamaForCausalLM,
    Qwen2AudioConfig,
    Qwen2AudioForConditionalGeneration,
    Qwen2AudioProcessor,
    Qwen2Tokenizer,
    RobertaConfig,
    RobertaForMaskedLM,
    WhisperFeatureExtractor,
)

from engine import backbones
from engine.bundle import Bundle
from engine.phones.lexicon import dictionary
from tests.speech import RICH, SIMPLE, say, write

TEXTS = ("we like green tea", "the dog runs home")
PETS, PLACES = "Is your dog small?", "Do you live in a city or a village?"
CORRECTIONS = {
    "I have dog.": "I have a dog.",
    "We ate two egg.": "We ate two eggs.",
    "It is late.": "It is late.",
}


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """Two of the four speakers are slow and are rated low."""
    root = tmp_path_factory.mktemp("corpora")
    ocean, scores = root / "speechocean762", {}
    (ocean / "WAVE").mkdir(parents=True)
    for speaker in range(4):
        rating = 4 if speaker > 1 else 9
        for number, text in enumerate(TEXTS):
            name = f"{speaker}{number}"
            write(
                ocean / f"WAVE/{name}.WAV",
                say(text, pace=0.6 if speaker > 1 else 1.1),
                format="wav",
            )
            words = [
                {
                    "text": w.upper(),
                    "accuracy": rating,
                    "stress": 10,
                    "phones": " ".join(p),
                    "phones-accuracy": [rating / 5] * len(p),
                }
                for w in text.split()
                for p in dictionary()[w][:1]
            ]
            scores[name] = dict.fromkeys(("accuracy", "fluency", "prosodic", "total"), rating) | {
                "words": words
            }
    (ocean / "scores.json").write_text(json.dumps(scores))
    for split in ("train", "test"):
        (ocean / split).mkdir()
        (ocean / split / "wav.scp").write_text("".join(f"{n}\tWAVE/{n}.WAV\n" for n in scores))
        (ocean / split / "utt2spk").write_text("".join(f"{n} {n[0]}\n" for n in scores))
        (ocean / split / "spk2age").write_text("0 9\n1 30\n2 9\n3 30\n")
        (ocean / split / "spk2gender").write_text("0 f\n1 m\n2 f\n3 m\n")
    simple = (
        f"{SIMPLE} Bus is fast. Train is new. I have dog. Dog is small. We go park. Sunday is fun."
    )
    rows = [
        {
            "id": f"{split}{n}",
            "split": split,
            "native": False,
            "sst_level": level,
            "sections": [{"kind": "followup", "turns": [{"question": question, "answer": text}]}],
        }
        for split in ("train", "dev", "test")
        for n, (level, question, text) in enumerate([(3, PETS, simple), (9, PLACES, RICH)] * 8)
    ]
    corrections = [
        {"id": f"{split}{n}", "split": split, "said": said, "corrected": corrected}
        for split, copies in (("train", 8), ("dev", 1), ("test", 1))
        for n, (said, corrected) in enumerate([*CORRECTIONS.items()] * copies)
    ]
    for name, lines in (("interviews", rows), ("corrections", corrections)):
        text = "\n".join(map(json.dumps, lines))
        (root / f"{name}.jsonl.gz").write_bytes(gzip.compress(text.encode()))
    return root


@pytest.fixture(autouse=True)
def own_feature_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("train.cache.cache_folder", lambda: tmp_path / "cache")


@pytest.fixture(scope="session")
def tiny_llm(tmp_path_factory):
    """A random two-layer LLM with the starter's tokenizer."""
    folder = tmp_path_factory.mktemp("llm")
    tokenizer = AutoTokenizer.from_pretrained(backbones.download(Bundle.open().casa.settings.llm))
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
    }
    LlamaForCausalLM(
        LlamaConfig(vocab_size=len(tokenizer), initializer_range=0.1, **sizes)
    ).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_qwen(tmp_path_factory):
    """A random Qwen2-Audio with its real processor, and a token for each byte."""
    folder = tmp_path_factory.mktemp("qwen")
    tokenizer = Qwen2Tokenizer({c: n for n, c in enumerate(sorted(ByteLevel.alphabet()))}, [])
    special = ("im_start", "im_end", "AUDIO", "audio_bos", "audio_eos")
    tokenizer.add_tokens([f"<|{name}|>" for name in special], special_tokens=True)
    Qwen2AudioProcessor(WhisperFeatureExtractor(feature_size=128), tokenizer).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    config = Qwen2AudioConfig(
        audio_config={
            "d_model": 16,
            "encoder_layers": 1,
            "encoder_attention_heads": 1,
            "encoder_ffn_dim": 16,
        },
        text_config={
            "model_type": "qwen2",
            "vocab_size": len(tokenizer),
            "hidden_size": 64,
            "intermediate_size": 64,
            "num_hidden_layers": 2,
            "num_attention_heads": 2,
            "num_key_value_heads": 2,
            "initializer_range": 0.2,
        },
        audio_token_index=tokenizer.convert_tokens_to_ids("<|AUDIO|>"),
    )
    Qwen2AudioForConditionalGeneration(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_roberta(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roberta")
    source = backbones.download(Bundle.open().manifest.grammar.settings.backbone)
    AutoTokenizer.from_pretrained(source).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    RobertaForMaskedLM(RobertaConfig(vocab_size=50265, **sizes)).save_pretrained(folder)
    return str(folder)
