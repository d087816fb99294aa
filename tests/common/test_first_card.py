from dataclasses import replace

import numpy as np

from common.face_cache import Sample
from common.faces import Status
from common.first_card import first_card
from common.records import Label, Record
from common.splits import Splits
from tests.tiny import RECIPE


def test_the_false_alarm_rate_holds_on_each_source_and_not_only_overall():
    random = np.random.default_rng(0)
    parts = {"easy": random.normal(-6, 1, 5000), "hard": random.normal(1, 1, 299)}
    parts["fake"] = random.normal(2, 1, 5000)
    val = [
        Sample(Record("", Label(name == "fake"), source=name), Status.SCORED)
        for name, scores in parts.items()
        for _ in scores
    ]
    recipe, scores = replace(RECIPE, false_alarms=0.01), np.concatenate([*parts.values()])
    card = first_card(recipe, Splits(val, val), scores, 0.5, {}, "")
    assert (parts["hard"] > card.threshold).sum() == 2
