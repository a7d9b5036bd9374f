"""HTML for the pages, from the auto-escaping templates in `ui/templates`."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from engine.attempt import READ_ALOUD
from engine.audio.refusal import REASON_NAMES
from engine.feedback.wording import counted, data, ipa, quoted, symbol
from engine.marks import scale
from engine.task import OWN
from storage.reports import standing, word_tries
from ui import tasks, wording
from ui.components import class_plots, plots, research_plots, transcript

ZONE_COOKIE = "oracy_zone"  # set by `page.js`
_zones = cache(available_timezones)


@pass_context
def _day(context: Context, when: datetime, form: str = "%d %b %Y, %H:%M") -> str:
    return f"{when.astimezone(context['zone']):{form}}".lstrip("0")


def _cell(value: object) -> object:
    return f"{value:.3f}" if isinstance(value, float) else "" if value is None else value


_templates = Environment(
    loader=PackageLoader("ui"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(
    READ_ALOUD=READ_ALOUD,
    OWN=OWN,
    REASON_NAMES=REASON_NAMES,
    wording=wording,
    scale=scale,
    plots=plots,
    class_plots=class_plots,
    research_plots=research_plots,
    standing=standing,
    transcript=transcript,
    word_key=word_tries.key,
    bank=tasks.bank,
    picture_address=tasks.picture_address,
    sounds=data("sounds"),
    ipa=ipa,
    symbol=symbol,
    counted=counted,
    quoted=quoted,
    zip=zip,
    now=lambda: datetime.now(UTC),
)
_templates.tests.update(ending=str.endswith)
_templates.filters.update(cell=_cell, tenths="{:.1f}".format, day=_day)


def render(template: str, **values: object) -> str:
    return _templates.get_template(f"{template}.html").render(values)


def told(title: str, text: str) -> dict[str, str]:
    """A route's reply, for `page.js` to show in a dialog."""
    return {"html": render("told", title=title, text=text)}


def zone(cookies: Mapping[str, str]) -> ZoneInfo | None:
    """The browser's, since a school's server may keep UTC. None is the server's own."""
    name = cookies.get(ZONE_COOKIE, "")
    return ZoneInfo(name) if name in _zones() else None
