import pytest

from engine.bundle import Bundle
from tests.school import FINGERPRINT
from ui.services import Services


@pytest.fixture
def school_services(school):
    """The services of a school whose bundle scored the planted results."""
    services = Services(school.database, Bundle.open(), "http://localhost")
    services.worker.fingerprint = FINGERPRINT
    return services


@pytest.fixture
def ana(school):
    school.sign_in(school.learners[0])
    return school.learners[0]
