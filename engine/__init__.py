"""Audio in, Assessment out. Start at `engine.assessor`."""

import os

# Each of these libraries reports usage unless told otherwise before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
