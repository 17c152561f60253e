import pytest

from tests.kit.triazzle.kits import run_build


@pytest.fixture(scope="session")
def kit(tmp_path_factory):
    return run_build("triazzle", tmp_path_factory.mktemp("star"))
