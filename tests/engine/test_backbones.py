import pytest

from engine import backbones


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(backbones, "cache_folder", lambda: tmp_path)


def hub(monkeypatch, *files, then=None):
    def snapshot_download(name, allow_patterns, local_dir):
        for file in files:
            (local_dir / file).write_text("whole")
        if then:
            raise then

    monkeypatch.setattr(backbones, "snapshot_download", snapshot_download)


def test_an_interrupted_download_recovers_and_then_needs_no_network(monkeypatch):
    hub(monkeypatch, "model.safetensors", then=KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        backbones.download("some/model")
    assert backbones.unfinished_bytes() == 5
    hub(monkeypatch, "model.safetensors", "config.json")
    folder = backbones.download("some/model")
    assert (folder / "config.json").read_text() == "whole"
    hub(monkeypatch, then=ConnectionError())
    assert backbones.download("some/model") == folder


@pytest.mark.parametrize("error", [ConnectionError(), None])
def test_a_first_start_with_no_network_says_so(monkeypatch, error):
    hub(monkeypatch, "config.json", then=error)
    with pytest.raises(backbones.BackboneError, match="some/model"):
        backbones.download("some/model")
