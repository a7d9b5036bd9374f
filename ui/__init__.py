"""The pages and the commands."""

import os

os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
# After every page, Gradio would work out figures over the last 10,000, for a monitor that is shut.
os.environ["GRADIO_ANALYTICS_MAX_EVENTS"] = "100"
os.environ["GRADIO_ANALYTICS_CACHE_FREQUENCY"] = str(10**12)
