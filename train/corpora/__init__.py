"""One reader for each corpus."""

from engine.files.manifest import Library

# The tasks that a manifest may name. `app.py` sets it, since training cannot import `ui`.
library: Library = dict
