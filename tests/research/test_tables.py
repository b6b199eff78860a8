import pytest

from matseek import MatseekError
from matseek.research.tables import read_by_id


def read(tmp_path, text):
    (tmp_path / "labels.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return read_by_id(tmp_path / "labels.csv", ("split",), ("class",))


@pytest.mark.parametrize(
    "text",
    [
        "id,split,class\nChêne,train,wood\nSlate,unseen",
        "\ufeffID; Split ;Class;;\r\nChêne;Train;Wood;;\r\n;;;;\r\nSlate;UNSEEN;;;\r\n",
        'My scans, 2026\n\nclass\tid\tsplit\n"wood"\t Chêne \ttrain\n\tSlate\tunseen\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == {
        "Chêne": {"id": "Chêne", "split": "train", "class": "wood"},
        "Slate": {"id": "Slate", "split": "unseen", "class": ""},
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,class\nOak,wood", "columns id, split"),
        ("id,split\nOak,train\nOak,unseen", "lists Oak twice"),
        ("id,split,split\nOak,train,unseen", "two columns named split"),
        ("id,split\nOak, old,train", "too many cells"),
        ("id,split\n", "no rows"),
        ("id,split\nChêne,train".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, text, cause):
    with pytest.raises(MatseekError, match=cause):
        read(tmp_path, text)
