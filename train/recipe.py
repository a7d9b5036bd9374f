"""A recipe: every setting of a training run, in a TOML file."""

import tomllib
from pathlib import Path

from pydantic import Field, ValidationError

from engine.bundle import CasaSettings, DeliveryScale, Knots, PhoneSettings, Settings
from engine.errors import OracyError, explain

RECIPES = Path(__file__).parent / "recipes"


class RecipeError(OracyError):
    """The recipe cannot be found or has a wrong setting."""


class Schedule(Settings):
    epochs: int = Field(ge=1)
    batch: int = Field(ge=1)
    learning_rate: float = Field(gt=0)
    weight_decay: float = 0.01
    warm_up: int = 100  # steps; a cosine follows


class PhoneRecipe(Settings):
    model: PhoneSettings
    voices: dict[str, int]  # Piper voices, and the number of sentences that each reads
    drills: dict[str, int] = Field(default_factory=dict)  # their further ones, with common slips
    noises: int  # recordings with no speech in them
    varied_copies: int  # of the corpus, joined into answers and rerecorded
    classroom_share: float = 0.0  # of the corpus, also heard with other people talking
    misread_share: float  # of the corpus's sentences, also shown with errors planted in the text
    # To be reached on dev, by each kind of claim in `Thresholds`.
    flag_precision: float
    no_text_precision: float = 0.6
    stress_precision: float = 0.7
    heard_precision: float = 0.9
    min_claims: int = 20  # a precision on fewer dev words than this is not believed
    recogniser: Schedule
    rater: Schedule
    speller: Schedule


class CasaRecipe(Settings):
    model: CasaSettings
    audio: Schedule  # for examples with audio alone
    text: Schedule  # with text alone
    both: Schedule
    lora_learning_rate: float = 1e-4
    auxiliary_weight: float = 0.1
    tolerance: float = 1.0
    side_dropout: float = 0.0  # the share of paired examples shown with one side missing
    dev_share: float  # of the speakers, in a corpus that has no dev split
    varied_copies: int
    rating_to_level: Knots  # speechocean762's 0-10, as the acoustic head's target
    balance: float = 0.0  # 0 draws texts as they come, 1 draws every score equally often
    prefix_share: float = 0.0  # of texts, cut short at random so that length is not everything
    shuffled_share: float  # of texts, also shown with their words shuffled
    shuffled_score: float
    delivery: DeliveryScale
    baseline: float
    ceiling: float | None = None
    assumed_spread: float = 0.0


class Recipe(Settings):
    seed: int
    phones: PhoneRecipe
    casa: CasaRecipe


def load_recipe(name_or_file: str) -> Recipe:
    built_in = {path.stem: path for path in RECIPES.glob("*.toml")}
    path = built_in.get(name_or_file, Path(name_or_file))
    try:
        return Recipe.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        names = ", ".join(sorted(built_in))
        raise RecipeError(f"No recipe {name_or_file!r}: give a file, or one of {names}") from error
    except ValidationError as error:
        raise RecipeError(f"{path}: {explain(error)}") from error
    except ValueError as error:
        raise RecipeError(f"{path}: expected TOML in UTF-8: {error}") from error
