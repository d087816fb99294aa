"""What both papers need. Only ``common.nn`` imports TensorFlow."""

import os
import platform

# TensorFlow reads this as it loads. Left alone, it keeps oneDNN off on CPUs without AVX-512,
# and trains at less than half the speed there.
if platform.machine() in ("x86_64", "AMD64"):
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
