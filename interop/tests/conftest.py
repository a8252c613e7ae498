import pytest

pytest.register_assert_rewrite("harness", "clients")

from harness import LEGACY, MODERN, Home  # noqa: E402


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path)
    home.configure()
    yield home
    home.stop()


@pytest.fixture(params=[LEGACY, MODERN])
def version(request):
    return request.param
