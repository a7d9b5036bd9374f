from engine.answer.live import LiveRecording
from engine.attempt import Answer, Attempt
from engine.whisper.encoder import Encoder
from tests.speech import SENTENCE, say, write


def test_live_windows_are_not_encoded_again_and_change_no_result(assessor, tmp_path, monkeypatch):
    live = LiveRecording(write(tmp_path / "a.wav", say(SENTENCE)))
    attempt = Attempt(answers=(Answer(audio=live.path),))
    uploaded = assessor.score(attempt).assessment
    assert live.catch_up(assessor.transcriber, whole=True, enough=lambda: False)
    monkeypatch.setattr(Encoder, "encode", None)
    assert assessor.score(attempt, {live.path: live.windows}).assessment == uploaded
