import pytest

pytest.register_assert_rewrite("harness", "clients", "proxied")

from harness import LEGACY, MODERN, Home  # noqa: E402
from model import Model  # noqa: E402
from proxied import Chat, Messages, Proxy, Responses  # noqa: E402


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path)
    home.configure()
    yield home
    home.stop()


@pytest.fixture(params=[LEGACY, MODERN])
def version(request):
    return request.param


@pytest.fixture
def model():
    with Model() as model:
        yield model
        model.shutdown()


@pytest.fixture
def proxy(home, model):
    return Proxy(home, model)


@pytest.fixture(params=[Chat, Responses, Messages])
def dialect(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param
