import pytest
import torch
from transformers import AutoTokenizer, LlamaConfig, LlamaModel

from engine import backbones
from engine.bundle import Bundle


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
    LlamaModel(
        LlamaConfig(vocab_size=len(tokenizer), initializer_range=0.1, **sizes)
    ).save_pretrained(folder)
    return str(folder)
