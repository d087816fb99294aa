"""Where training runs, and at what precision."""

import os
from dataclasses import dataclass
from functools import cache

import tensorflow as tf

from common.cpu import describe_cpu, float32_forced, use_bfloat16


@dataclass(frozen=True)
class Device:
    """Attributes:
    policy: The name of a Keras dtype policy.
    is_chief: False on the machines of a cluster that compute but write nothing.
    """

    strategy: tf.distribute.Strategy
    policy: str
    name: str
    is_gpu: bool = False
    is_chief: bool = True

    def __str__(self) -> str:
        replicas = self.strategy.num_replicas_in_sync
        return f"{self.name}, {self.policy}" + (f", {replicas} replicas" if replicas > 1 else "")


@cache
def find_device() -> Device:
    """All GPUs, or else the CPU; and all machines, if ``TF_CONFIG`` is set."""
    gpus = tf.config.get_visible_devices("GPU")
    try:
        for gpu in gpus:
            tf.config.experimental.set_memory_growth(gpu, True)
        if not gpus and not os.environ.get("TF_CONFIG"):
            # Each op already uses every core, and two at once evict each other's data.
            tf.config.threading.set_inter_op_parallelism_threads(1)
    except RuntimeError:
        pass  # the caller has already started TensorFlow, with settings of their own
    strategy, is_chief = _strategy("GPU" if gpus else "CPU")
    if not gpus:
        fast = use_bfloat16() and os.environ.get("TF_ENABLE_ONEDNN_OPTS") != "0"
        policy = "mixed_bfloat16" if fast else "float32"
        return Device(strategy, policy, f"CPU ({describe_cpu()})", is_chief=is_chief)
    details = tf.config.experimental.get_device_details(gpus[0])
    policy = gpu_policy(details.get("compute_capability", (0, 0))[0])
    return Device(strategy, policy, f"GPU ({details.get('device_name')})", True, is_chief)


def gpu_policy(compute_capability: int) -> str:
    """Tensor cores came with capability 7, and their bfloat16 with 8."""
    if float32_forced() or compute_capability < 7:
        return "float32"
    return "mixed_float16" if compute_capability == 7 else "mixed_bfloat16"


def _strategy(kind: str) -> tuple[tf.distribute.Strategy, bool]:
    if os.environ.get("TF_CONFIG"):
        strategy = tf.distribute.MultiWorkerMirroredStrategy()
        return strategy, bool(strategy.extended.should_checkpoint)
    devices = tf.config.list_logical_devices(kind)
    if len(devices) > 1:
        return tf.distribute.MirroredStrategy(devices), True
    return tf.distribute.get_strategy(), True
