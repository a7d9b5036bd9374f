"""The engine: it takes an attempt and returns an assessment. Start at `engine.assessor`."""

import logging
import os

# Each of these libraries reports usage unless told otherwise before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Wherever bitsandbytes is installed, peft imports it, and it asks the hub for a CPU kernel to run.
# Told that the kernel is here, it finds none and does without.
os.environ.setdefault("LOCAL_KERNELS", f"kernels-community/quantization-bitsandbytes={os.devnull}")
logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
# torch keeps a kernel for each of the last 1,024 shapes of input, and every answer's is new.
for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(cache, "64")
