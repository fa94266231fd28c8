from datetime import date

import pytest

from hefspark.errors import InputError
from hefspark.pipeline.events.side_files import read_entities, read_labels, read_polar_words
from hefspark.settings import Settings
from hefspark.store.locations import locate


@pytest.fixture
def read(tmp_path):
    def read_text(reader, text):
        (tmp_path / "table.csv").write_text(text)
        return reader(locate(tmp_path / "table.csv"), Settings())

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "entity,aliases\nOrbix,ORX|Orbix Labs\n",
        'My list\n\nEntity;Aliases\nOrbix;"ORX; Orbix Labs"\n',
        "name,alias\nOrbix,ORX\norbix,Orbix Labs\n",
        "entity,alias 1,alias 2\nOrbix,ORX,Orbix Labs\n",
    ],
)
def test_aliases_in_any_layout(read, text):
    assert read(read_entities, text) == dict.fromkeys(["Orbix", "ORX", "Orbix Labs"], "Orbix")


def test_a_plain_list_needs_no_header(read):
    assert list(read(read_entities, "Orbix\nMira Voss\n")) == ["Orbix", "Mira Voss"]


def test_labels_and_polarities_as_spreadsheets_write_them(read):
    rows = "A;25/12/2024;TRUE\nB;01/02/2024;0,0\nC;;\n" * 10
    labels = read(read_labels, f"Entity;Date;Label\n{rows}")
    assert labels == [("A", date(2024, 12, 25), 1), ("B", date(2024, 2, 1), 0)] * 10
    words = read(read_polar_words, "word;polarity\nMid;-0,5\nlit;Positive\nsick;0\n")
    assert words == {"mid": -1, "lit": 1, "sick": 0}


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_entities, "entity,alias\nA1,Ace\nB2,ace\n", "row 3: 'ace' stands for both A1 and B2"),
        (read_entities, "who,what\na,b\n", "no column 'entity'"),
        (read_labels, "entity,day,label\nA,2024-01-01,maybe\n", "row 2: label is 'maybe'"),
        (read_labels, "entity,day,label\nA,soon,1\n", "day is 'soon'"),
        (read_labels, "entity,day,label\nA,01/02/2024,1\n", "day or the month first"),
        (read_polar_words, "word,polarity\nlit,hot\n", "row 2: polarity is 'hot'"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, reader, text, message):
    with pytest.raises(InputError, match=message):
        read(reader, text)
