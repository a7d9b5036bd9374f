"""A class's learners: their sign-in slips, changes to one of them, and merging two accounts."""

from collections.abc import Callable, Sequence

import gradio as gr

from engine.errors import InputError
from engine.feedback.wording import counted
from storage.classes.classes import NO_WORK, ClassRegister
from storage.errors import NotFoundError
from storage.people.person import Person
from ui import sessions
from ui.components.forms import buttons, confirmation, dropdown, fold, line
from ui.components.html import html, paragraph, text
from ui.pages.page import Page, Updates
from ui.pages.teacher import add_learners
from ui.pages.visit import Visit

Fill = Callable[[Visit, ClassRegister], Updates]
GiveSlips = Callable[[Visit, Sequence[str]], Updates]
NO_SLIP = "cannot sign in yet. Give each a slip with a username and password."
RESEARCH = (
    "Researchers hear all their attempts, without the name. Ask a parent first. "
    "It ends when they, or you, leave this class."
)
MERGED = (
    "The account that stays gets all the other's work, marks and practice. The other is deleted."
)
# The button that was pressed has gone, so take the keyboard and the screen to the reply.
FOCUS = """
const focus = () => element.querySelector('[tabindex]')?.focus();
focus();
watch('value', () => setTimeout(focus));
"""
ESCAPE = """
addEventListener('keydown', ({ key }) =>
    key === 'Escape' && element.isConnected && trigger('submit'));
"""


def build(page: Page) -> Fill:
    give_slips = _slips(page)
    notice, next_step = html(js_on_load=FOCUS), html()
    with page.form() as first, gr.Row(elem_classes=["card", "next"]):
        without, make = html(), gr.Button("Make sign-in slips", variant="primary")
    with fold("Add learners", "card") as adding:
        add_learners.by_roster(page, notice, lambda visit: show(visit, _register(visit)))
        show_code = add_learners.by_code(page)
    with gr.Column(elem_classes="card", elem_id="learners") as card:
        heading, show_chooser = html(), _one_learner(page, give_slips)
        listed, show_merge = html(), _merge(page)
        with page.form("ruled") as later, buttons():
            remake = gr.Button("New slips for all who have not signed in")
            text("Their old slips stop working.", "quiet")

    def show(visit: Visit, register: ClassRegister) -> Updates:
        learners, accounts = register.learners, bool(visit.person.username)
        new = len(register.needing_passwords(again=False)) if accounts else 0
        unused = accounts and any(one.has_password and not one.has_signed_in for one in learners)
        idle = bool(learners) and not (new or register.assignments)
        return {
            notice: "",
            next_step: visit.render("teacher/class_learners:set_work") if idle else "",
            first.box: gr.update(visible=bool(new)),
            without: paragraph(f"{counted(new, 'learner')} {NO_SLIP}"),
            adding: gr.update(open=not learners),
            card: gr.update(visible=bool(learners)),
            heading: paragraph(counted(len(learners), "learner"), tag="h2"),
            listed: visit.render("teacher/class_learners:listed", learners=learners),
            later.box: gr.update(visible=unused),
            **show_code(visit, register.school_class),
            **show_chooser(visit, register),
            **show_merge(visit, register),
        }

    @first.on(make.click)
    def make_slips(visit: Visit) -> Updates:
        return give_slips(visit, _register(visit).needing_passwords(again=False))

    @later.on(remake.click)
    def remake_slips(visit: Visit) -> Updates:
        return give_slips(visit, _register(visit).needing_passwords(again=True))

    return show


def _slips(page: Page) -> GiveSlips:
    """Lay out the sign-in slips. While they are open, `class.css` hides the rest of the page."""
    with page.form("card", elem_id="slips", visible=False) as form:
        heading = html(js_on_load=FOCUS + ESCAPE, elem_classes=["oracy", "screen"])
        with buttons("screen"):
            print_them, close = gr.Button("Print", variant="primary"), gr.Button("Close")
        slips = html()
    print_them.click(None, js="() => print()")

    @page.load
    def hide(_: Visit) -> Updates:
        return {form.box: gr.update(visible=False), slips: gr.update(value="")}

    @form.on([close.click, heading.submit])
    def close_slips(_: Visit) -> None:
        """Filling the page again hides them, and Gradio forgets the passwords."""

    def give(visit: Visit, learner_ids: Sequence[str]) -> Updates:
        services, class_id = visit.services, visit.query.get("id", "")
        made = services.enrolment.give_passwords(visit.person, class_id, learner_ids)
        for slip in made:
            services.login_throttle.reset(slip.username)
        address = sessions.school_address(services, visit.request)
        title = f'<h2 tabindex="-1">{counted(len(made), "sign-in slip")}</h2>'
        hint = paragraph("Print them now: the passwords are not shown again.") if made else ""
        return {
            form.box: gr.update(visible=True),
            heading: title + hint,
            print_them: gr.update(visible=bool(made)),
            slips: visit.render(
                "teacher/class_learners:sign_in_slips", slips=made, address=address
            ),
        }

    return give


def _one_learner(page: Page, give_slips: GiveSlips) -> Fill:
    chooser = dropdown("Choose a learner to change, remove or give a new password")
    shown = gr.Textbox(visible=False)  # whose the form is: the chooser may be ahead of it
    both = [chooser, shown]
    with page.form("card", visible=False) as form:
        name, child, save = line("Name"), gr.Checkbox(label="A child"), gr.Button("Save")
        with buttons() as resetting:
            reset = gr.Button("Reset the password")
            text("The old one stops working.", "quiet")
        with buttons():
            yes, no = (
                gr.Button("Agree to research for them"),
                gr.Button("Stop sharing for research"),
            )
            hint = html()
        with fold("Remove from the class", "erase") as removing:
            warning = html()
            wholly = gr.Checkbox(label="Also delete their name and their own practice")
            remove = gr.Button("Yes, delete", variant="stop")

    def show(_: Visit, register: ClassRegister) -> Updates:
        hidden = gr.update(visible=False)
        return {chooser: gr.update(choices=_accounts(register), value=None), form.box: hidden}

    @page.on(chooser.change, [chooser])
    def choose_learner(visit: Visit, learner_id: str | None) -> Updates:
        if not learner_id:
            return {form.box: gr.update(visible=False)}
        each = (member.person for member in _register(visit).learners)
        if not (one := next((one for one in each if one.id == learner_id), None)):
            raise NotFoundError("That learner is no longer in this class.")
        refused = f"{one.name} has said no to research. Only they can change that."
        lost = f"What {one.name} handed in for this class, and its marks, will be deleted."
        decides = one.child and not one.stopped
        return {
            form.box: gr.update(visible=True),
            **{shown: one.id, name: one.name, child: one.child, wholly: False},
            resetting: gr.update(visible=bool(visit.person.username)),
            yes: gr.update(visible=decides and not one.agreed),
            no: gr.update(visible=decides and one.agreed),
            hint: paragraph(RESEARCH if decides else refused, "quiet") if one.child else "",
            removing: gr.update(open=False),
            warning: paragraph(f"{lost} This cannot be undone."),
        }

    @form.on([save.click, name.submit], [*both, name, child])
    def change_learner(
        visit: Visit, chosen: str | None, shown: str, name: str, child: bool
    ) -> None:
        visit.services.enrolment.change(*_whose(visit), _same(chosen, shown), name, child=child)

    @form.on(reset.click, both)
    def reset_password(visit: Visit, chosen: str | None, shown: str) -> Updates:
        return give_slips(visit, [_same(chosen, shown)])

    @form.on(yes.click, both)
    def agree(visit: Visit, chosen: str | None, shown: str) -> None:
        visit.services.enrolment.agree(*_whose(visit), _same(chosen, shown), agreed=True)

    @form.on(no.click, both)
    def stop_sharing(visit: Visit, chosen: str | None, shown: str) -> None:
        visit.services.enrolment.agree(*_whose(visit), _same(chosen, shown), agreed=False)

    @form.on(remove.click, [*both, wholly])
    def remove_learner(visit: Visit, chosen: str | None, shown: str, wholly: bool) -> None:
        visit.services.enrolment.remove(*_whose(visit), _same(chosen, shown), wholly=wholly)

    return show


def _same(chosen: str | None, shown: str) -> str:
    """The form stays on the last learner if the next one's details never came."""
    if chosen != shown:
        raise InputError("This form is still for the learner before. Choose the learner again.")
    return shown


def _merge(page: Page) -> Fill:
    with confirmation("Merge two accounts of one learner", MERGED) as folded, page.form() as form:
        with gr.Row():
            kept = dropdown("The account that stays")
            other = dropdown("Their other account")
        yes = gr.Button("Yes, merge", variant="stop")

    def show(visit: Visit, register: ClassRegister) -> Updates:
        present, former = _accounts(register), visit.services.enrolment.former(*_whose(visit))
        everyone = present + [_account(one, "left this class") for one in former]
        return {
            folded: gr.update(visible=len(everyone) > 1, open=False),
            kept: gr.update(choices=present, value=None),
            other: gr.update(choices=everyone, value=None),
        }

    @form.on(yes.click, [kept, other])
    def merge(visit: Visit, kept: str | None, other: str | None) -> None:
        if not (kept and other):
            raise InputError("Choose both accounts.")
        visit.services.enrolment.merge(*_whose(visit), kept, other)

    return show


def _whose(visit: Visit) -> tuple[Person, str]:
    """Give the teacher and the class's id, which storage checks against each other."""
    return visit.person, visit.query.get("id", "")


def _register(visit: Visit) -> ClassRegister:
    return visit.services.classes.register(*_whose(visit), NO_WORK)


def _accounts(register: ClassRegister) -> list[tuple[str, str]]:
    return [_account(member.person, member.reference) for member in register.learners]


def _account(person: Person, about: str | None) -> tuple[str, str]:
    return " · ".join(filter(None, (person.name, person.username, about))), person.id
