import pytest


@pytest.fixture(scope="session", autouse=True)
def small_pictures():
    """Most of these tests do not look at the exploded pictures, which take a second each."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hardware.kit.guides.exploded.PIXELS", 200)
        yield
