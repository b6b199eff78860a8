import torch

from matseek.encoder.color_statistics import MEDIAN_COLOR
from matseek.encoder.features import FEATURES
from matseek.encoder.trunk_spec import TRUNK_FEATURES
from matseek.research.training.head import SURFACE, Head
from matseek.research.training.settings import Settings


def with_redness(*values):
    features = torch.zeros(len(values), 1, FEATURES)
    features[:, 0, TRUNK_FEATURES + MEDIAN_COLOR[1]] = torch.tensor(values)
    return features


@torch.no_grad()
def test_among_equal_surfaces_a_photo_prefers_its_own_colour():
    torch.manual_seed(0)
    head = Head(Settings()).eval()
    vectors = head.material(with_redness(-0.3, 0.0, 0.3, 0.9))
    tones = slice(SURFACE, SURFACE + 4)
    alike = vectors[:1].repeat(4, 1)
    alike[:, tones] = vectors[:, tones]
    reading = head.read(with_redness(0.3))

    def kind_scores(photo, color):
        return alike @ head.query(reading._replace(photo=torch.tensor([[photo]])), color=color)[0, 1]

    assert kind_scores(1.0, True).argsort(descending=True).tolist() == [2, 3, 1, 0]
    assert kind_scores(1.0, False).std() < 1e-6
    assert kind_scores(0.0, True).std() < 1e-6
