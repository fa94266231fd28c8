import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hefspark.errors import InputError
from hefspark.pipeline.compare import compare
from hefspark.pipeline.compare.differences import Design, Differences, choose_design, differences
from hefspark.pipeline.compare.sides import Sides
from hefspark.pipeline.compare.terms import log_odds_scores
from hefspark.scores.filters import Filters
from hefspark.scores.measures import Measure
from hefspark.scores.table import Scores
from hefspark.settings import Settings


def outcome(shares, sides, authors=None, days=0):
    """The design and the columns of a comparison of one aspect."""
    frame = pd.DataFrame({"p_a": shares, "side": sides, "user_id": authors, "aspect": "A"})
    times = pd.to_datetime(days + np.zeros(len(frame)), unit="D", utc=True)
    scores = Scores.open(frame.assign(aspects=None, created_at=times), Settings())
    scores = Sides.between("side", ["0", "1"], scores).of(scores)
    design, totals = choose_design(scores, Measure.of_aspects(scores), None)
    return design, {name: v[0] for name, v in differences(totals, design).columns(1).items()}


def test_a_planted_rise_is_found_in_aspects_terms_and_topics(command, scored, tmp_path):
    printed = command("compare", scored, "--split", "2026-06-16", "--out", tmp_path)
    aspects, terms, topics = (pd.read_parquet(tmp_path / n) for n in ("aspects", "terms", "topics"))
    top = aspects.iloc[0]
    assert (top["aspect"], terms["term"][0], topics["terms"][0]) == (
        "Weather",
        "rain",
        "rain cloud",
    )
    assert 0 < top["low"] < top["difference"] == top["second"] - top["first"] < top["high"]
    assert list(aspects["p_value"] < 0.05) == list(aspects["low"] * aspects["high"] > 0)
    assert "Higher    Weather" in printed
    assert "compared with themselves" in printed
    assert "sampling only" in printed


def test_equally_busy_authors_on_both_sides_get_the_paired_t_test():
    rng = np.random.default_rng(0)
    shares = rng.random((12, 1, 1)) / 2 + rng.random((12, 2, 1)) / 4 + rng.random((12, 2, 5)) / 9
    authors, sides, _ = np.indices(shares.shape).reshape(3, -1)
    design, found = outcome(shares.ravel(), sides, authors)
    expected = stats.ttest_rel(shares[:, 1].mean(axis=1), shares[:, 0].mean(axis=1))
    assert design == Design(True, "authors")
    assert found["p_value"] == pytest.approx(expected.pvalue, rel=1e-4)
    assert (found["low"], found["high"]) == pytest.approx(expected.confidence_interval(), rel=1e-4)


def test_equally_busy_authors_on_one_side_each_get_welchs_test():
    rng = np.random.default_rng(0)
    shares = rng.random((16, 1)) / 2 + rng.random((16, 5)) / 9
    authors = np.repeat(np.arange(16), 5)
    design, found = outcome(shares.ravel(), authors % 2, authors)
    expected = stats.ttest_ind(shares[1::2].mean(axis=1), shares[::2].mean(axis=1), equal_var=False)
    assert design == Design(False, "authors")
    assert found["p_value"] == pytest.approx(expected.pvalue, rel=1e-4)


def test_a_change_in_who_posts_most_is_no_change_in_anyone():
    authors = np.repeat(np.tile(np.arange(20), 2), [30] * 10 + [5] * 20 + [30] * 10)
    found = outcome((authors < 10) * 0.8, np.repeat([0, 1], 350), authors)[1]
    assert (found["difference"], found["p_value"]) == pytest.approx((0, 1), abs=1e-4)


@pytest.mark.parametrize(
    ("authors", "days", "drawn", "unit"),
    [
        (200, 20, "posts", "authors"),
        (30, 20, "authors", "authors"),
        (3, 30, "days", "days"),
        (1, 1, "posts", "posts"),
    ],
)
def test_random_splits_rarely_differ(authors, days, drawn, unit):
    rng, reported = np.random.default_rng(1), 0
    for _ in range(100):
        activity = rng.lognormal(0, 0.8, authors)
        who, when = (
            rng.choice(authors, 600, p=activity / activity.sum()),
            rng.integers(0, days, 600),
        )
        habits = rng.beta(1, 6, authors)[who] * rng.uniform(0.3, 1.7, days)[when]
        split = {"posts": np.arange(600), "authors": who, "days": when}[drawn]
        design, found = outcome(
            (rng.random(600) < habits) * 1.0, rng.integers(0, 2, 600)[split], who, when
        )
        assert design.unit == unit
        reported += found["p_value"] < 0.05
    assert reported <= 10


def test_few_authors_are_compared_by_days_and_the_result_says_so(scored):
    few = Filters(where={"user_id": ["u1", "u2", "u3"]})
    result = compare(scored, split="2026-06-16", filters=few)
    assert (result.units, result.first.authors) == ("days", 3)
    assert "only for these few accounts" in (result.folder / "report.html").read_bytes().decode()


def test_groups_may_be_several_values_of_a_period(scored, counted):
    result = compare(scored, by="weekday", groups=["mon,tue", "Sun"])
    weekday = counted["tokyo"].dt.weekday
    assert (result.first.posts, result.second.posts) == ((weekday < 2).sum(), (weekday == 6).sum())


def test_a_frame_is_tokenized_and_its_undated_posts_are_counted(posts):
    undated = posts.assign(created_at=posts["created_at"].where(posts.index >= 7))
    result = compare(undated, split="2026-06-16")
    assert result.left_out["undated"] == 7
    assert result.leaning_terms[1][0] == "rain"


def test_checks_remove_a_difference_that_only_the_model_sees(scored, counted):
    sheet = counted[:1200].assign(aspect=["Weather", "Eating", "Traffic"] * 400)[["id", "aspect"]]
    result = compare(scored, split="2026-06-16", check=sheet)
    weather = result.to_pandas().set_index("aspect").loc["Weather"]
    assert (weather["first"], weather["second"]) == pytest.approx((1 / 3, 1 / 3), abs=0.04)
    assert result.changes == []
    assert result.first.checks + result.second.checks == 1200


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"split": "2027-01-01"}, "0 posts that count from --split"),
        ({"by": "lang", "groups": ["en", "fr"]}, "The posts have 'en', 'ja'"),
        ({"by": "kind"}, "needs --groups with two values"),
        ({}, "Give either --split"),
    ],
)
def test_a_wrong_question_is_named(scored, question, message):
    with pytest.raises(InputError, match=message):
        compare(scored, **question)


def test_thousands_of_authors_are_pooled_with_little_change():
    rng = np.random.default_rng(0)
    shares = rng.random((12_000, 1, 1)) / 2 + rng.random((12_000, 2, 1)) / 4 + np.zeros(2)
    authors, sides, _ = np.indices(shares.shape).reshape(3, -1)
    found = outcome(shares.ravel(), sides, authors)[1]
    low, high = stats.ttest_rel(shares[:, 1, 0], shares[:, 0, 0]).confidence_interval()
    assert found["difference"] == pytest.approx((low + high) / 2)
    assert found["high"] - found["low"] == pytest.approx(high - low, rel=0.03)


def test_log_odds_match_a_worked_example():
    # The prior of 500 uses gives the first term 100 and the second 400, on each side.
    expected = np.log((130 / 470) / (110 / 490)) / np.sqrt(1 / 130 + 1 / 470 + 1 / 110 + 1 / 490)
    assert log_odds_scores(np.array([[10, 90], [30, 70]])) == pytest.approx([expected, -expected])


def test_one_authors_habit_is_no_differing_term(posts):
    is_late = posts["created_at"].dt.day > 16
    habit = posts["text"].where(~is_late | (posts["user_id"] != "u1"), "zebra")
    terms = compare(posts.assign(text=habit), split="2026-06-16").to_pandas("terms")["term"]
    assert "rain" in set(terms)
    assert "zebra" not in set(terms)


def test_a_handle_written_bare_is_no_differing_term(posts):
    text = posts["text"].where(posts["created_at"].dt.day < 17, "zebra with kzmsato and hnkchan")
    text[30:40] = "@kzmsato @zebra"
    named = posts.assign(text=text, screen_name=posts["user_id"].replace("u1", "HnkChan"))
    terms = set(compare(named, split="2026-06-16").to_pandas("terms")["term"])
    assert terms & {"zebra", "kzmsato", "hnkchan"} == {"zebra"}


def test_with_days_as_units_the_test_is_of_the_roots_of_the_shares():
    # Each share's variance is in proportion to it, so that of its root is 0.01 / 4.
    shares, freedom = np.array([[0.01], [0.09]]), np.array([20.0])
    found = Differences(shares, 0.01 * shares.sum(axis=0), freedom, on_roots=True).columns(1)
    t = (0.3 - 0.1) / np.sqrt(2 * 0.01 / 4)
    assert found["p_value"] == pytest.approx(2 * stats.t.sf(t, 20), rel=1e-4)
    limit = stats.t.isf(0.025, 20)
    assert found["low"] == pytest.approx(0.08 * (1 - limit / t), rel=1e-4)
    assert found["high"] == pytest.approx(0.08 + limit * np.sqrt(0.001), rel=1e-4)
