"""HTML for the pages, from the auto-escaping templates in `ui/templates`."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from engine import scale
from engine.feedback.wording import ipa, symbol
from engine.task import Task
from ui import timeline, wording
from ui.differences import differences
from ui.tasks import bank

_templates = Environment(
    loader=PackageLoader("ui"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(
    wording=wording,
    level_of=scale.level,
    ipa=ipa,
    symbol=symbol,
    differences=differences,
    zip=zip,
    in_order=timeline.in_order,
    tune=timeline.tune,
)


def render(template: str, **values: object) -> str:
    return _templates.get_template(f"{template}.html").render(values)


def task(chosen: Task) -> str:
    return render("task", task=chosen, guide=bank().parts[chosen.part])
