import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from common.calibration import Calibration, false_alarm_threshold
from common.errors import InputError
from common.metrics import auc, measure, proportion


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(-4, 4)), max_size=40), st.integers(-5, 5))
def test_metrics_are_scikit_learns(rows, threshold):
    labels, scores = np.array([(0, 1), (1, 0), *rows]).T
    flagged = scores > threshold
    expected = {
        "accuracy": metrics.accuracy_score(labels, flagged),
        "precision": metrics.precision_score(labels, flagged, zero_division=0),
        "recall": metrics.recall_score(labels, flagged),
        "f1": metrics.f1_score(labels, flagged),
        "auc": metrics.roc_auc_score(labels, scores),
        "average_precision": metrics.average_precision_score(labels, scores),
    }
    got = measure(labels, scores, threshold).as_json()
    assert {name: got[name] for name in expected} == pytest.approx(expected)
    assert list(got["confusion"].values()) == [
        metrics.confusion_matrix(labels, flagged)[cell] for cell in ((1, 1), (0, 1), (1, 0), (0, 0))
    ]


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_intervals_of_proportions_are_wilsons(hits):
    got, expected = proportion(hits, 20), stats.binomtest(hits, 20).proportion_ci(method="wilson")
    assert (got.low, got.high) == pytest.approx(tuple(expected), abs=1e-6)


def test_the_auc_interval_covers_the_truth_as_often_as_it_says():
    random, labels = np.random.default_rng(0), np.arange(100) % 2
    truth = stats.norm.cdf(1 / np.sqrt(2))
    covered = [auc(labels, labels + random.normal(size=100)).includes(truth) for _ in range(400)]
    assert 0.92 < np.mean(covered) < 0.99


def test_one_class_has_a_rate_and_no_auc():
    got = measure(np.zeros(4), np.arange(4), 2)
    assert (got.false_alarm_rate.value, got.auc, got.recall) == (0.25, None, None)


def test_calibration_finds_the_true_posterior_for_another_share_of_fakes():
    labels = np.arange(20_000) % 2
    scores = np.random.default_rng(0).normal(2 * labels - 1)
    at = np.array([-1, 0, 2])
    fake, real = 0.1 * stats.norm.pdf(at, 1), 0.9 * stats.norm.pdf(at, -1)
    fitted = Calibration.fit(labels, scores, fake_share=0.1)
    assert fitted.p_fake(at) == pytest.approx(fake / (fake + real), abs=0.015)
    assert fitted.p_fake(fitted.threshold(miss_cost=9)) == pytest.approx(1 / (1 + 9))


def test_the_threshold_gives_the_rate_on_new_photos():
    draws = np.random.default_rng(0).uniform(size=(2000, 199))
    rates = [1 - false_alarm_threshold(scores, 0.01)[0] for scores in draws]
    assert np.mean(rates) == pytest.approx(0.01, abs=0.0005)
    with pytest.raises(InputError, match="at least 99"):
        false_alarm_threshold(draws[0, :98], 0.01)
