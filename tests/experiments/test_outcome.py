import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from experiments.claims import Finding, beats, exceeds
from experiments.outcome import Outcome, spread
from experiments.tables import Table

LABELS = np.repeat([0, 1], [600, 400])


def outcome(gap, seed, seeds=1):
    noise = np.random.default_rng(seed).normal(size=(seeds, len(LABELS)))
    return Outcome(LABELS, (noise + gap * (LABELS - 0.5)).round(1))


@given(st.floats(0, 4), st.integers(0, 99), st.sampled_from([1, 25, 100]))
def test_figures_match_scikit_learn(gap, seed, ratio):
    found = outcome(gap, seed)
    scores = found.margins[0]
    weights = np.where(LABELS, 1 / 400, ratio / 600)
    precision = metrics.precision_score(LABELS, scores > 0, sample_weight=weights)
    assert found.precision(ratio)[0, 0] == pytest.approx(precision)
    assert found.auc()[0, 0] == pytest.approx(metrics.roc_auc_score(LABELS, scores))
    balanced = metrics.balanced_accuracy_score(LABELS, scores > 0)
    assert found.accuracy()[0, 0] == pytest.approx(balanced)


def test_resampling_gives_the_binomial_deviation():
    recall = outcome(2, 0).recall()
    share = recall[0, 0]
    assert recall.std() == pytest.approx(np.sqrt(share * (1 - share) / 400), rel=0.15)


def test_a_perfect_share_of_few_faces_keeps_an_interval():
    recall = spread(Outcome(np.repeat([0, 1], 5), np.repeat([[-1, 1]], 5, axis=1)).recall())
    assert recall.value == 1
    assert recall.low < 0.8


def test_seeds_that_disagree_widen_the_interval():
    steady = outcome(2, 0, seeds=3)
    unsteady = Outcome(LABELS, steady.margins + np.array([[-1], [0], [1]]))
    narrow, wide = spread(steady.recall()), spread(unsteady.recall())
    assert wide.high - wide.low > 4 * (narrow.high - narrow.low)


def test_a_claim_needs_every_rival_beaten_and_falls_to_one():
    good, twin, poor = (outcome(gap, seed).auc() for seed, gap in enumerate((2, 2, 1)))
    assert beats("", good, {"poor": poor}).finding is Finding.CONFIRMED
    assert beats("", good, {"poor": poor, "twin": twin}).finding is Finding.UNDECIDED
    assert beats("", poor, {"itself": poor, "good": good}).finding is Finding.CONTRADICTED
    findings = [exceeds("", good, floor).finding for floor in (0.8, 0.99, good[0, 0])]
    assert findings == list(Finding)


def test_equal_models_are_seldom_told_apart():
    pairs = ((outcome(2, n).accuracy(), outcome(2, 100 + n).accuracy()) for n in range(40))
    findings = [beats("", a, {"b": b}).finding for a, b in pairs]
    assert findings.count(Finding.UNDECIDED) >= 38


def test_nor_are_they_where_only_their_seeds_differ():
    noise = np.random.default_rng(0).normal(size=(400, 2, 2, 1)) * np.ones(10)
    findings = [beats("", a, {"b": b}).finding for a, b in noise]
    assert findings.count(Finding.UNDECIDED) >= 370


def test_average_precision_of_a_blind_model_is_the_share_of_fakes():
    assert Outcome(LABELS, np.zeros((1, 1000))).average_precision(99) == pytest.approx(0.01)


def test_names_stay_text_in_latex_and_markdown():
    table = Table("T", ["a_b"], [[r"5% & \x | ±"]], [])
    assert r"5\% \& \textbackslash{}x | $\pm$ \\" in table.latex()
    assert table.markdown().splitlines()[-1].count("|") == 2
