"""Every page: its address, who may open it, and which link in the header it belongs under."""

from ui.pages import (
    agreement,
    assignment,
    assignments,
    class_results,
    classes,
    doors,
    history,
    mock_test,
    my_tasks,
    people,
    practice,
    progress,
    research,
    result,
    review,
    school_class,
    task,
)
from ui.pages.frame import Door, Page
from ui.routes.acting import EVERY_ROLE, LEARNERS, RESEARCHERS, SPEAKERS, TEACHERS

PAGES: dict[str, Page | Door] = {
    "/": Page(practice.page, SPEAKERS, "/"),
    "/task": Page(task.page, SPEAKERS, "/"),
    "/mock": Page(mock_test.page, SPEAKERS, "/mock"),
    "/progress": Page(progress.page, SPEAKERS, "/progress"),
    "/history": Page(history.page, SPEAKERS, "/history"),
    "/result": Page(result.page, SPEAKERS, "/history"),
    "/people": Page(people.page, EVERY_ROLE, "/people"),
    "/assignments": Page(assignments.page, LEARNERS, "/assignments"),
    "/classes": Page(classes.page, TEACHERS, "/classes"),
    "/class": Page(school_class.work, TEACHERS, "/classes"),
    "/class-results": Page(class_results.page, TEACHERS, "/classes"),
    "/class-learners": Page(school_class.learners, TEACHERS, "/classes"),
    "/class-settings": Page(school_class.settings, TEACHERS, "/classes"),
    "/assignment": Page(assignment.page, TEACHERS, "/classes"),
    "/review": Page(review.page, TEACHERS, "/review"),
    "/agreement": Page(agreement.page, TEACHERS, "/review"),
    "/my-tasks": Page(my_tasks.page, TEACHERS, "/my-tasks"),
    "/research": Page(research.page, RESEARCHERS, "/research"),
    "/sign-in": Door(doors.sign_in),
    "/join": Door(doors.join),
    "/welcome": Door(doors.welcome),
}
