import math

import pytest
import torch

from engine.phones.arpabet import CLASSES
from train.corpora.speechocean import RatedWord
from train.phones.matching import expert_scores
from train.phones.recognition import ANY_PHONE, ctc_loss


def test_dictionary_phones_take_the_matching_expert_scores():
    seven = RatedWord("SEVEN", 8, ("S", "EH1", "V", "N"), (2, 1.8, 0.4, 1))
    scores = expert_scores(("S", "EH1", "V", "AH0", "N"), seven)
    assert scores == pytest.approx([2, 1.8, 0.4, math.nan, 1], nan_ok=True)


def test_the_wildcard_loss_and_its_gradient_by_hand():
    torch.manual_seed(0)
    logits = torch.randn(1, 3, CLASSES, requires_grad=True)
    blank = logits.softmax(-1)[0, :2, 0]
    by_hand = -torch.log(1 - blank.prod())  # in two frames, any path but blank-blank
    loss = ctc_loss(logits.log_softmax(-1), [torch.tensor([ANY_PHONE])], [2])
    assert loss.item() == pytest.approx(by_hand.item(), abs=1e-5)
    assert torch.allclose(
        *(torch.autograd.grad(value, logits)[0] for value in (loss, by_hand)), atol=1e-5
    )
