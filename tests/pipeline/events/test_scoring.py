import math
from collections import Counter
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from hefspark.pipeline.events.aboutness import Rarity, by_aboutness, by_tfidf
from hefspark.pipeline.events.detector import FEATURE_SETS, Detector, measures, shipped_snapshots
from hefspark.pipeline.events.event import Totals, describe_event
from hefspark.pipeline.events.features import FEATURES, Post, content_of
from hefspark.pipeline.events.history import Days, snapshots_of, with_history
from hefspark.pipeline.events.merge import Snapshot, merge, ranked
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
        Post("", "", [*text.split(), "orbix"], 0, author, False, None)
        for text, author in zip(texts, authors, strict=True)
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
    assert list(snapshots) == ["corpus", "label", *FEATURES]
    assert len(snapshots) >= 600


def test_the_detector_beats_volume_on_a_corpus_that_it_never_saw():
    snapshots = shipped_snapshots()
    test = snapshots.corpus == "en_congress"

    def roc_area(columns):
        predicted = Detector.fit(snapshots[~test], columns).probabilities(snapshots[test])
        return measures(snapshots.label[test], predicted, 0.5).roc_area

    assert roc_area(FEATURE_SETS["aboutness"]) > 0.8 > roc_area(["volume"])


def test_news_buzz_raises_probabilities_and_lowers_none():
    snapshots = shipped_snapshots()
    detector = Detector.fit(snapshots, FEATURE_SETS["aboutness"])
    plain = detector.probabilities(snapshots)
    with_news = detector.probabilities(snapshots.assign(news_buzz=2.5))
    assert (with_news >= plain).all() and with_news.mean() > plain.mean() + 0.03
    assert (detector.probabilities(snapshots.assign(news_buzz=0.0)) == plain).all()


def daily(entity, voices_by_day, is_noun=False, authors=2):
    rows = pd.DataFrame(voices_by_day.items(), columns=["day", "voices"])
    counts = dict.fromkeys(("posts", "different"), rows.voices)
    return rows.assign(entity=entity, is_noun=is_noun, authors=authors, **counts)


def days_of(count, authors=100):
    return Days(np.arange(count), np.full(count, 100), np.full(count, authors))


@given(st.lists(st.dictionaries(st.integers(0, 19), st.integers(1, 9), min_size=1), min_size=1))
def test_history_counts_silent_days_and_looks_ahead_at_the_start(entities):
    rows = pd.concat(daily(at, dict(sorted(own.items()))) for at, own in enumerate(entities))
    for row in with_history(rows, days_of(20), 7, least=1).itertuples():
        reach = range(max(row.day - 7, 0), row.day + 8 if row.day < 7 else row.day)
        others = [entities[row.entity].get(day, 0) for day in reach if day != row.day]
        assert (row.usual, row.expected) == pytest.approx((np.mean(others), np.mean(others)))
        assert (row.peak, row.yesterday) == (max(others), entities[row.entity].get(row.day - 1, 0))


def test_a_noun_is_a_snapshot_only_where_it_bursts_among_several_authors():
    rows = pd.concat(
        [
            daily("Orbix", dict.fromkeys(range(40), 5)),
            daily("lunch", dict.fromkeys(range(40), 6), is_noun=True),
            daily("quake", {3: 1, 30: 9}, is_noun=True),
            daily("thread", {30: 9}, is_noun=True, authors=1),
            daily("tremor", {30: 3}, is_noun=True),
        ]
    )
    among_many, among_few = (snapshots_of(rows, days_of(400, n), 28, 5) for n in (100, 4))
    late = among_many[among_many.day >= 30]
    assert Counter(late.entity) == {"Orbix": 10, "quake": 1}
    assert set(among_few.entity[among_few.day == 30]) == {"Orbix", "quake", "tremor"}


def snapshot(entity, day, strength, terms, drawn, **more):
    weights = [len(terms) ** -0.5 for _ in terms]
    posts = [f"post {number}" for number in drawn]
    return Snapshot(entity, date(2024, 5, day), strength, terms, weights, posts, [entity], **more)


def test_snapshots_merge_by_shared_posts_or_by_terms_on_nearby_days():
    snapshots = [
        snapshot("Orbix", 10, 9, "abcd", range(10)),
        snapshot("Cape", 10, 5, "wxyz", range(5)),
        snapshot("Orbix", 11, 4, "abce", range(20, 30)),
        snapshot("Senate", 10, 6, "mnop", range(40, 50)),
        snapshot("Orbix", 25, 3, "abcd", range(60, 70)),
    ]
    assert [[s.strength for s in event] for event in merge(snapshots)] == [[9, 5, 4], [6], [3]]


def test_among_few_authors_the_nouns_of_one_day_and_author_are_one_event():
    snapshots = [
        snapshot("quake", 10, 5, "ab", [1], noun=1, speakers="AB"),
        snapshot("taxi", 10, 4, "cd", [2], noun=1, speakers="BC"),
        snapshot("exam", 10, 3, "ef", [3], noun=1, speakers="DE"),
        snapshot("outage", 11, 1, "ij", [5], noun=1, speakers="C"),
        snapshot("Orbix", 10, 2, "gh", [4], speakers="AB"),
    ]
    assert [[s.strength for s in event] for event in merge(snapshots, True)] == [
        [5, 4, 1],
        [3],
        [2],
    ]
    assert len(merge(snapshots, False)) == 5


def test_each_post_adds_to_the_strength_once_and_a_yearly_feast_is_discounted():
    feast = snapshot("Feast", 1, 100, "ab", [1])
    again = feast._replace(period=date(2025, 5, 3), strength=130)
    flood = [snapshot(*one, "cd", [2], posts=10) for one in (("Flood", 7, 80), ("Levee", 7, 60))]
    own_posts = {feast.key: 1, again.key: 1, flood[0].key: 10, flood[1].key: 5}
    assert [s for s, _ in ranked([[again], [feast], flood], own_posts)] == [110, 100, 30]


@given(st.lists(st.tuples(st.integers(1, 6), st.sets(st.sampled_from("abcde")), st.integers(0, 9))))
@pytest.mark.parametrize("is_sparse", [False, True])
def test_merging_keeps_each_snapshot_once_whatever_the_order(is_sparse, rows):
    snapshots = [
        snapshot(f"E{at}", day, n % 3, sorted(terms), range(n, n + 3), noun=n % 2, speakers=terms)
        for at, (day, terms, n) in enumerate(rows)
    ]
    events = merge(snapshots, is_sparse)
    assert events == merge(snapshots[::-1], is_sparse)
    assert sorted(s.entity for e in events for s in e) == sorted(s.entity for s in snapshots)


def test_opinions_come_in_proportion_to_their_signs_with_near_repeats_joined():
    said = [("is great", 1), ("is great news", 1), ("is a hero", 1)]
    said += [(f"is {word}", -1) for word in ("awful", "dangerous", "a thug", "corrupt", "unfit")]
    said += [("is awful", -1)] * 4
    opinions = [(f"post {at}", "Orbix", *one, "is") for at, one in enumerate(said)]
    members = [snapshot("Orbix", 1, 1, "", [], opinions=opinions)] * 2
    event = describe_event(1, 1, members, Totals(12), Totals(100))
    assert (event.positive, event.negative) == (3, 9)
    assert Counter(one.polarity for one in event.opinions[:4]) == {"negative": 3, "positive": 1}
    assert [one.posts for one in event.opinions if one.polarity == "positive"] == [2, 1]


def test_an_events_mood_is_the_one_furthest_above_the_usual():
    usual = Totals(1000, moods=Counter(joy=400, fear=20))

    def mood(**counts):
        totals = Totals(100, moods=Counter(counts))
        return describe_event(1, 1, [snapshot("Orbix", 1, 1, "", [])], totals, usual).mood

    assert (mood(joy=45, fear=20), mood(joy=45, fear=3)) == ("fear", None)
