import pytest

from tests.rig.fleet import Fleet


@pytest.fixture
def fleet(database, home, agent, models, tmp_path):
    return Fleet(database, home.settings, agent.account_id, tmp_path, models)
