"""Give a copy of the starter the tensors that formats 2 to 6 stored."""

import numpy as np
from safetensors.numpy import load_file, save_file

WIDTH = 384  # MiniLM's


def cut_to_format_6(folder):
    """CASA had no head for substance, and relevance was two linear maps: here, the identity."""
    casa = load_file(folder / "casa.safetensors")
    kept = {name: tensor for name, tensor in casa.items() if not name.startswith("substance.")}
    save_file(kept, folder / "casa.safetensors")
    identity = {"weight": np.eye(WIDTH, dtype=np.float16), "bias": np.zeros(WIDTH, np.float16)}
    maps = {f"{side}.{n}": one for side in ("question", "answer") for n, one in identity.items()}
    save_file(maps, folder / "relevance.safetensors")
    (folder / "voices.safetensors").unlink()
    return folder
