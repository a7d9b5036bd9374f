"""HTML for the pages, from the auto-escaping templates in `ui/templates`."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from engine import scale
from engine.attempt import READ_ALOUD
from engine.feedback.wording import counted, data, ipa, quoted, symbol
from ui import plots, standing, tasks, transcript, word_tries, wording

_templates = Environment(
    loader=PackageLoader("ui"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(
    READ_ALOUD=READ_ALOUD,
    wording=wording,
    scale=scale,
    plots=plots,
    standing=standing,
    transcript=transcript,
    word_key=word_tries.key,
    bank=tasks.bank,
    sounds=data("sounds"),
    ipa=ipa,
    symbol=symbol,
    counted=counted,
    quoted=quoted,
    zip=zip,
)
_templates.filters.update(
    tenths="{:.1f}".format, day=lambda when: f"{when.astimezone():%d %b %Y, %H:%M}".lstrip("0")
)


def render(template: str, **values: object) -> str:
    return _templates.get_template(f"{template}.html").render(values)
