import pytest
import torch

from matseek.research.training.calibration import calibrate
from matseek.research.training.head import SIGNS, Head
from matseek.research.training.settings import Settings
from matseek.research.training.trials import Trial, Trials


def test_the_curve_and_the_sureness_that_made_the_outcomes_are_found():
    torch.manual_seed(0)
    scores, signs = torch.rand(20_000, 1), torch.randn(20_000, SIGNS)
    right = torch.rand(20_000, 1) < torch.sigmoid(8 * (scores + 0.1 * signs[:, 1:2] - 0.4))
    trial = Trial(scores, right, signs)
    head = Head(Settings(hidden=4))
    slope, midpoint = calibrate(head, Trials(trial, None, None, None, trial, None))
    assert (slope, midpoint) == pytest.approx((8, 0.4), rel=0.05)
    assert head.sureness.weight[0].tolist() == pytest.approx([0, 0.1, 0], abs=0.01)
