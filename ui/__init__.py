"""The pages and the commands."""

import os

os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
