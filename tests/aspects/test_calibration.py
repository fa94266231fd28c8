import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from scipy import optimize, sparse
from scipy.spatial.distance import jensenshannon

from hefspark.aspects.calibration import Examples, Objective, TermFeatures, calibrate
from hefspark.aspects.labels import USUAL_SMOOTHING
from hefspark.aspects.lbfgs import minimize
from hefspark.aspects.starter_model import load_starter, mix_factors
from hefspark.aspects.term_vectors import term_vectors, usual_spellings
from hefspark.model.columns import smooth
from hefspark.model.term_tables import TermTables
from hefspark.text.tokenizer import TokenizerSpec, open_tokenizer


@pytest.fixture
def objective():
    random = np.random.default_rng(0)

    def some(*shape):
        return random.normal(size=shape).astype(np.float32)

    present = sparse.csr_array(np.eye(6, 5, dtype=np.float32) + np.eye(6, 5, -1, dtype=np.float32))
    language, shares = np.eye(2, dtype=np.float32)[[0, 1] * 3], random.dirichlet(np.ones(3), 6)
    examples = Examples(present, language, some(6, 2) / 4, shares, some(6) ** 2)
    start = TermTables(
        1 + some(5) ** 2, np.exp(some(5, 3)), some(5, 3), np.exp(some(2, 3)), some(2, 3)
    )
    return Objective(examples, TermFeatures(some(5, 2), sparse.csr_array(some(5, 3))), start)


def loss_of(objective):
    return lambda point: objective(point, 0.1, objective.examples.weights)


def test_the_gradient_is_that_of_the_loss(objective):
    loss, point = loss_of(objective), np.random.default_rng(1).normal(0, 0.2, objective.size)
    numeric = [(loss(point + s)[0] - loss(point - s)[0]) / 2e-2 for s in np.eye(len(point)) * 1e-2]
    np.testing.assert_allclose(loss(point)[1], numeric, atol=1e-3)


def test_the_loss_is_scipys_divergence_of_what_the_model_predicts(objective):
    present, language, _, shares, weights = objective.examples
    predicted = objective.start.shares(present, language.argmax(axis=1))
    pair = (smooth(rows, USUAL_SMOOTHING) for rows in (predicted, shares))
    expected = weights @ jensenshannon(*pair, axis=1) ** 2
    assert loss_of(objective)(np.zeros(objective.size))[0] == pytest.approx(expected, rel=1e-4)


def test_the_optimizer_finds_scipys_minimum(objective):
    loss, start = loss_of(objective), np.zeros(objective.size, np.float32)
    theirs = optimize.minimize(loss, start.astype(float), jac=True, method="L-BFGS-B").fun
    assert loss(minimize(loss, start, 100))[0] == pytest.approx(theirs, rel=1e-3)


@pytest.mark.parametrize(("is_noise", "chosen"), [(True, 0.3), (False, 0.1 / 3)])
def test_the_penalty_follows_the_labels(is_noise, chosen):
    random, own = np.random.default_rng(0), sparse.eye_array(300, format="csr", dtype=np.float32)
    terms = random.integers(300, size=1200)
    shares = np.eye(2)[random.integers(2, size=1200) if is_noise else terms % 2]
    examples = Examples(own[terms], np.ones((1200, 1)), np.zeros((1200, 0)), shares, np.ones(1200))
    start = TermTables.of_evidence(np.ones((300, 2)), np.ones(300, np.float32), 1)
    found = calibrate(examples, TermFeatures(np.zeros((300, 0)), own), start, own_posts=1200)
    assert found.penalty == pytest.approx(chosen)


def test_the_mix_moves_toward_the_posts_and_stays_where_they_agree():
    usual = np.array([0.5, 0.5])
    np.testing.assert_allclose(mix_factors(np.array([[0.8, 0.2], [0.2, 0.8]]), usual)[0], 1)
    factors, mix = mix_factors(np.array([[0.8, 0.2]] * 9000 + [[0.2, 0.8]] * 1000), usual)
    assert factors[0] > 1 > factors[1]
    assert 0.74 < mix[0] < 0.9  # between the plain mean and the share of posts that lean to it


def test_spellings_of_a_word_meet():
    tokenizer = open_tokenizer(TokenizerSpec.create())
    spelled = usual_spellings(pa.array(["ザンギョウ", "残業", "zzyzx"]), tokenizer)
    assert spelled.to_pylist() == ["残業", "残業", "zzyzx"]
    cat, kitten, tax, unknown = term_vectors(pa.array(["cat", "kitten", "tax", "zzyzx"]))
    assert cat @ kitten > cat @ tax + 0.4
    assert not unknown.any()


def test_the_shipped_terms_hold_no_handle_link_name_or_sentence():
    terms = load_starter().terms
    assert not pc.any(pc.match_substring_regex(terms, r"@|://|_| .* ")).as_py()
    assert not {"鈴木", "太郎", "michael", "sarah", "johnson"} & set(terms.to_pylist())
