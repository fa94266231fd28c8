import numpy as np
import pytest

from hefspark.scores.checks import corrected_interval, prediction_powered


def population(rng, share, posts=5000):
    """Labels of 0 or 1, and a model that follows them loosely and overrates the aspect."""
    labels = (rng.random(posts) < share) * 1.0
    return labels, np.clip(0.03 + 0.6 * labels + rng.normal(0, 0.12, posts), 0, 1)


def estimate(labels, predictions, rows):
    model = (predictions.mean(keepdims=True), predictions.var(keepdims=True), len(labels))
    return prediction_powered(labels[None, rows], predictions[None, rows], *model)


@pytest.mark.parametrize("noise", [0, 1])
def test_the_estimate_and_its_interval_are_those_of_ppi_python(noise):
    ppi = pytest.importorskip("ppi_py")
    rng = np.random.default_rng(0)
    labels, predictions = population(rng, 0.3)
    predictions = np.clip(predictions + noise * rng.normal(0, 0.5, len(labels)), 0, 1)
    ours = estimate(labels, predictions, np.arange(500))
    parts = (labels[:500], predictions[:500], predictions[500:])
    assert ours.share == pytest.approx(ppi.ppi_mean_pointestimate(*parts), abs=1e-6)
    theirs = np.ravel(ppi.ppi_mean_ci(*parts, alpha=0.05))
    assert np.ravel(corrected_interval(ours, 500)) == pytest.approx(theirs, abs=0.002)


@pytest.mark.parametrize("share", [0.005, 0.03, 0.3])
def test_200_checks_cover_the_truth_even_for_a_rare_aspect(share):
    rng = np.random.default_rng(0)
    labels, predictions = population(rng, share)
    draws = [rng.choice(len(labels), 200, replace=False) for _ in range(400)]
    low, high = np.hstack(
        [corrected_interval(estimate(labels, predictions, d), 200) for d in draws]
    )
    assert np.mean((low <= labels.mean()) & (labels.mean() <= high)) >= 0.93
    if share > 0.01:
        assert np.mean(high - low) < 2 * 1.96 * labels.std() / np.sqrt(200)
