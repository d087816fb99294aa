"""The epochs of a run: validated, logged, and resumed where a killed run stopped."""

import json
import math
import time
from dataclasses import asdict, astuple
from pathlib import Path

import numpy as np
import tensorflow as tf

from common.errors import InputError
from common.files import replacing
from common.metrics import auc
from common.nn.fast.twin import Weights
from common.nn.pipeline import Inputs, Lesson
from common.nn.predictor import Predictor
from common.nn.trainer import Trainer
from common.progress import say
from common.runs import Epoch, Run, best_epoch


def resume(trainer: Trainer, run: Run) -> list[Epoch]:
    """Restore the last finished epoch, if there is one, and return the history up to it."""
    if not run.state_path.exists():
        return []
    history = [Epoch(*row) for row in json.loads(trainer.restore(run.state_path))]
    if history:
        say(f"Resuming after epoch {len(history)}.")
    return history


def run_epochs(
    trainer: Trainer, predictor: Predictor, train: Lesson, val: Inputs, run: Run, epochs: int
) -> Weights:
    """Train up to the last epoch, and return the weights of the best one."""
    history = resume(trainer, run)
    for number in range(len(history) + 1, epochs + 1):
        start = time.monotonic()
        loss, accuracy = trainer.run_epoch(number)
        predictor.adopt(trainer.weights, train)
        scores = predictor.scores(val)
        if not (math.isfinite(loss) and np.isfinite(scores).all()):
            raise InputError(f"Training diverged in epoch {number}. Try a lower learning rate.")
        epoch = Epoch(
            number,
            loss,
            accuracy,
            val_loss=float(np.logaddexp(0, scores * (1 - 2 * val.labels)).mean()),
            val_accuracy=float(((scores > 0) == val.labels).mean()),
            val_auc=auc(val.labels, scores).value,
            seconds=time.monotonic() - start,
        )
        history.append(epoch)
        _keep(trainer, predictor, history, run)
        _log(epoch, run)
    run.write_history(history)
    with np.load(_weights_path(run, best_epoch(history))) as stored:
        return list(stored.values())


def _keep(trainer: Trainer, predictor: Predictor, history: list[Epoch], run: Run) -> None:
    """The old best is deleted last, so that a kill at any point leaves a whole state."""
    best = best_epoch(history)
    if best is history[-1]:
        with replacing(_weights_path(run, best)) as scratch:
            np.savez(scratch, *predictor.weights)
    trainer.save(run.state_path, json.dumps([astuple(epoch) for epoch in history]))
    for path in set(run.work.glob("best-*.npz")) - {_weights_path(run, best)}:
        path.unlink()
    run.write_history(history)


def _weights_path(run: Run, epoch: Epoch) -> Path:
    return run.work / f"best-{epoch.epoch}.npz"


def _log(epoch: Epoch, run: Run) -> None:
    values = asdict(epoch)
    del values["epoch"], values["seconds"]
    listed = ", ".join(f"{name} {value:.3f}" for name, value in values.items())
    say(f"Epoch {epoch.epoch} ({epoch.seconds:.0f} s): {listed}")
    writer = tf.summary.create_file_writer(str(run.folder / "tensorboard"))
    with writer.as_default(epoch.epoch):
        for name, value in values.items():
            tf.summary.scalar(name, value)
    writer.close()
