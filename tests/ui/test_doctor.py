from engine.bundle import Bundle
from ui import doctor, microphone


def test_it_tells_what_is_here_and_what_is_missing(assessor, tmp_path, monkeypatch):
    def no_portaudio():
        raise microphone.MicrophoneError("Install PortAudio")

    monkeypatch.setenv("ORACY_HOME", str(tmp_path / "new"))
    monkeypatch.setattr(microphone, "devices", no_portaudio)
    starter = Bundle.open()
    bundle = Bundle(starter.folder, starter.manifest.model_copy(update={"speech": "not/here"}))
    _, devices, models, microphones, data = doctor.findings(bundle).values()
    assert models[:2] == ["not/here: not here yet", "openai/whisper-small: here"]
    assert (devices[0].startswith("Scoring and training use"), microphones) == (
        True,
        ["Install PortAudio"],
    )
    assert (data[0].endswith("(nothing yet)"), (tmp_path / "new").exists()) == (True, False)
