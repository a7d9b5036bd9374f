"""Planted rewrites, in place of the language model that improves answers."""

from engine.improve.improver import CLOSENESS

QUESTION = "Tell me about the town where you live."
SAID = (
    "I live in small town. It is near mountain. My town is quiet. I like my town.",
    "There is market. It sell fresh fruit. I go there on Saturday. I go with my sister.",
    "But bus is not many. So I use bicycle. In winter it is cold. So it is hard.",
)
BETTER = (
    "I live in a small town near the mountains, which I like because it's quiet.",
    "There's a market that sells fresh fruit, and I go there with my sister on Saturday.",
    "However, since there aren't many buses, I ride my bicycle, which is hard in the cold winter.",
)


class PlantedWriter:
    def __init__(self, rewrites):
        """`rewrites` has, for a passage, what each try gives."""
        self._rewrites = rewrites

    def rewrite(self, said, earlier, closeness, step):
        step(0)
        step(0.5)
        return dict(zip(CLOSENESS, self._rewrites.get(said, ()), strict=False)).get(closeness)
