import math
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from hefspark.pipeline.events.aboutness import Rarity, by_aboutness, by_tfidf
from hefspark.pipeline.events.detector import FEATURE_SETS, Detector, measures, shipped_snapshots
from hefspark.pipeline.events.features import FEATURES, content_of
from hefspark.pipeline.events.merge import merge, ranked
from hefspark.pipeline.events.post_reader import Reading
from hefspark.pipeline.events.statements import Action, Statements


def test_coherence_is_the_mean_cosine_between_different_authors():
    texts = ["rocket launch cape", "rocket crew wave", "launch delay wind", "crew lunch menu"]
    authors = np.array(["a", "a", "b", "c"])
    rarity = Rarity({"rocket": 5, "launch": 20, "crew": 50}, 999)
    counter = CountVectorizer()
    counts = counter.fit_transform(texts).toarray()
    cosines = cosine_similarity(counts * list(map(rarity.idf, counter.get_feature_names_out())))
    expected = np.mean(
        [row[authors != own].mean() for row, own in zip(cosines, authors, strict=True)]
    )
    posts = [
        {"terms": [*t.split(), "orbix"], "author": a} for t, a in zip(texts, authors, strict=True)
    ]
    assert content_of(posts, {"orbix"}, rarity).features["coherence"] == pytest.approx(expected)


def test_aboutness_prefers_the_actor_where_tfidf_prefers_a_repeated_rare_tag():
    said = Statements([Action("Orbix", "launched", "a rocket")], [], True, True)
    readings = [Reading({"Orbix": 0.0, "#wow": 0.9}, ["Orbix", "#wow", "#wow"], said)] * 4
    rarity = Rarity({"Orbix": 100, "#wow": 10}, 999)
    assert by_tfidf(readings, rarity)[0] == ("#wow", pytest.approx(2 * math.log(100)))
    assert by_aboutness(readings, rarity)[0][0] == "Orbix"


def test_the_shipped_table_has_the_features_and_no_text():
    snapshots = shipped_snapshots()
    assert list(snapshots) == ["corpus", "entity", "period", "label", *FEATURES]
    assert len(snapshots) >= 600


def test_the_detector_beats_volume_on_a_corpus_that_it_never_saw():
    snapshots = shipped_snapshots()
    test = snapshots.corpus == "en_congress"

    def roc_area(columns):
        predicted = Detector.fit(snapshots[~test], columns).probabilities(snapshots[test])
        return measures(snapshots.label[test], predicted, 0.5)["roc_area"]

    assert roc_area(FEATURE_SETS["aboutness"]) > 0.8 > roc_area(["volume"])


def test_news_buzz_raises_probabilities_and_lowers_none():
    snapshots = shipped_snapshots()
    detector = Detector.fit(snapshots, FEATURE_SETS["aboutness"])
    plain = detector.probabilities(snapshots)
    with_news = detector.probabilities(snapshots.assign(news_buzz=2.5))
    assert (with_news >= plain).all() and with_news.mean() > plain.mean() + 0.03
    assert (detector.probabilities(snapshots.assign(news_buzz=0.0)) == plain).all()


def snapshot(entity, day, strength, terms, drawn):
    weights = [{"term": term, "weight": len(terms) ** -0.5} for term in terms]
    return {
        "entity": entity, "period": date(2024, 5, day), "strength": strength,
        "key_terms": weights, "drawn": list(drawn), "main_entities": [entity],
    }  # fmt: skip


def test_snapshots_merge_by_shared_posts_or_by_terms_on_nearby_days():
    snapshots = [
        snapshot("Orbix", 10, 9, "abcd", range(10)),
        snapshot("Cape", 10, 5, "wxyz", range(5)),
        snapshot("Orbix", 11, 4, "abce", range(20, 30)),
        snapshot("Senate", 10, 6, "mnop", range(40, 50)),
        snapshot("Orbix", 25, 3, "abcd", range(60, 70)),
    ]
    assert [[s["strength"] for s in event] for event in merge(snapshots)] == [[9, 5, 4], [6], [3]]


def test_days_add_up_and_a_yearly_feast_is_discounted():
    feast = snapshot("Feast", 1, 100, "ab", [1])
    again = {**feast, "period": date(2025, 5, 3), "strength": 130}
    flood = [
        snapshot("Flood", day, strength, "cd", [2]) for day, strength in ((7, 80), (8, 40), (7, 30))
    ]
    assert [strength for strength, _ in ranked([[again], [feast], flood])] == [120, 100, 30]


@given(st.lists(st.tuples(st.integers(1, 6), st.sets(st.sampled_from("abcde")), st.integers(0, 9))))
def test_merging_keeps_each_snapshot_once_whatever_the_order(rows):
    snapshots = [
        snapshot(f"E{at}", day, first % 3, sorted(terms), range(first, first + 3))
        for at, (day, terms, first) in enumerate(rows)
    ]
    events = merge(snapshots)
    assert events == merge(snapshots[::-1])
    assert sorted(s["entity"] for e in events for s in e) == sorted(s["entity"] for s in snapshots)
