import numpy as np
import pytest

from hefspark.aspects.label_file import read_labels
from hefspark.aspects.labels import Choice, LabelledPost, Labels
from hefspark.aspects.starter import LIFE_ASPECTS, starter_labels
from hefspark.errors import InputError
from hefspark.pipeline.fit import load_labels
from hefspark.settings import Settings


@pytest.fixture
def read(tmp_path):
    def read_text(text, reader=lambda path, settings: read_labels(path, settings, LIFE_ASPECTS)):
        (tmp_path / "labels.csv").write_text(text)
        return reader(tmp_path / "labels.csv", Settings())

    return read_text


def test_targets_and_training_sets_for_the_papers_table_5():
    ranked = {"1": "School Event Hobby", "2": "School Other", "3": "Event School Other"}
    choices = [
        Choice(e, a, r) for e, names in ranked.items() for r, a in enumerate(names.split(), 1)
    ]
    labels = Labels(
        "", ("Event", "Hobby", "Other", "School", "Work"), [LabelledPost("x")], [choices]
    )
    reciprocal_ranks = np.array([1 / 2 + 1, 1 / 3, 1 / 2 + 1 / 3, 1 + 1 + 1 / 2, 0]) + 1 / 5
    np.testing.assert_allclose(labels.targets()[0], reciprocal_ranks / reciprocal_ranks.sum())
    assert labels.training_weights("single").tolist() == [[0, 0, 0, 1, 0]]
    assert labels.training_weights("multi").tolist() == [[1, 0, 0, 1, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "text,aspect1,aspect2\nsnow stops bus,Traffic,Weather\nhot day,Weather,\n",
        "text,annotator,aspect,rank\nsnow stops bus,a,Weather,2\nsnow stops bus,a,Traffic,1\n"
        "hot day,a,Weather,1\n",
        "My labels\n\nText;Aspect 1;Aspect 2\nsnow stops bus; traffic ;WEATHER\n;;\n"
        "hot day;;weather\nnot labelled yet;;\n",
        "本文\tラベル\t順位\nsnow stops bus\tTraffic\t1.0\nsnow stops bus\tWeather\t２\n"
        "hot day\tWeather\t1\n",
    ],
)
def test_every_layout_gives_the_same_labels(read, text):
    labels = read(text)
    assert (labels.aspects, labels.texts) == (("Traffic", "Weather"), ["snow stops bus", "hot day"])
    assert labels.votes().tolist() == [[1, 0.5], [0, 1]]


def test_a_cell_may_list_aspects_but_a_name_may_hold_a_comma(read):
    labels = read('text,aspect\na,Traffic|Weather\nb,"Arts, crafts"\nc,cold;fever\n')
    assert labels.aspects == ("Arts, crafts", "cold", "fever", "Traffic", "Weather")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "text,aspect\na,Traffic\nb,Wether\n",
            "row 3: the aspect 'Wether' looks like a typo for 'Weather'",
        ),
        ("text,aspect\na,cats\nb,cats\nc,cats\nd,catss\n", "row 5.*'catss'.*'cats'"),
        ("text,aspect\na,Traffic\nb,Traffic\n", "one aspect only, 'Traffic'"),
        ("text,aspect,rank\na,Traffic,first\n", "row 2: rank is 'first'"),
        ("text,aspect\n,Traffic\n", "row 2: an aspect but no text"),
        ("text,note\na,b\n", "no aspect column, only text, note"),
        ("text,aspect\na,\n", "No row"),
    ],
)
def test_a_faulty_file_is_refused_with_its_row_or_aspect(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, load_labels)


def test_an_aspect_used_once_is_pointed_out(read, caplog):
    read("text,aspect\na,cats\nb,cats\nc,dogs\n")
    assert "row 4: the aspect 'dogs' has one post only" in caplog.text


@pytest.mark.parametrize("language", ["ja", "en"])
def test_the_starter_set_covers_every_aspect_and_mixes_them(language):
    labels = starter_labels((language,))
    assert len(set(labels.texts)) == len(labels) >= 1500
    assert {choice.aspect for post in labels.choices for choice in post} == set(LIFE_ASPECTS)
    assert labels.votes(firsts_only=True).sum(axis=0).min() >= 100
    assert (np.count_nonzero(labels.votes(), axis=1) > 1).mean() > 0.25
