"""How well the models of one experiment did."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.stats import spearmanr

from ..intervals import Estimate, az_of, mean_of
from .experiments import Experiment
from .trial import CONSTANT, LOGISTIC, MODELS, Trial, run_trial


@dataclass(frozen=True)
class Score:
    """Out-of-fold figures by model. They are empty if there were too few patients to cross-validate."""

    experiment: Experiment
    tested_on: str
    count: int
    accuracy: dict[str, Estimate | None] = field(default_factory=dict)
    """In per cent, like the next two."""
    within_one: dict[str, Estimate | None] = field(default_factory=dict)
    gain: Estimate | None = None
    """The logistic model's accuracy less the constant guess's."""
    correlation: dict[str, float | None] = field(default_factory=dict)
    """Spearman's, between the grade and the model's expected grade."""
    az: dict[str, Estimate | None] = field(default_factory=dict)
    """Only where there are two classes."""


def score(experiment: Experiment) -> Iterator[Score]:
    """Run an experiment, and score it on each subset that it names, or else on everything."""
    trial = run_trial(experiment.examples, experiment.features)
    for name, flags in (experiment.tested_on or {"all": [True] * len(experiment.examples)}).items():
        chosen = np.array(flags, dtype=bool)
        if trial is None or not chosen.any():
            yield Score(experiment, name, int(chosen.sum()))
        else:
            yield _score(experiment, name, trial, chosen)


def _score(experiment: Experiment, name: str, trial: Trial, chosen: NDArray[np.bool_]) -> Score:
    grades, patients = trial.grades[chosen], trial.patients[chosen]
    expected = {model: values[chosen] for model, values in trial.expected.items()}
    binary = len(np.unique(trial.grades)) == 2

    def percent(values: NDArray[np.bool_ | np.int_]) -> Estimate | None:
        return mean_of(100.0 * values[chosen], patients)

    return Score(
        experiment,
        name,
        len(grades),
        accuracy={model: percent(trial.hits(model)) for model in MODELS},
        within_one={model: percent(trial.hits(model, within=1)) for model in MODELS},
        gain=percent(trial.hits(LOGISTIC).astype(int) - trial.hits(CONSTANT)),
        correlation={
            model: float(spearmanr(grades, values).statistic) if np.ptp(grades) and np.ptp(values) else None
            for model, values in expected.items()
        },
        az={model: az_of(values, grades == grades.max(), patients) for model, values in expected.items() if binary},
    )
