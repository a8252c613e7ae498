import subprocess

import pytest

pytest.register_assert_rewrite("harness", "clients", "mail", "proxied", "commons", "desk")
pytest.register_assert_rewrite("week", "workplace")

from commons import Community  # noqa: E402
from harness import INTEROP, LEGACY, MODERN, Home  # noqa: E402
from model import Model  # noqa: E402
from postgres import Cluster  # noqa: E402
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


@pytest.fixture(scope="session")
def cluster():
    with Cluster() as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """The URL of an empty database, or None for the embedded one."""
    return request.getfixturevalue("cluster").database() if request.param == "postgres" else None


@pytest.fixture
def community(tmp_path):
    community = Community(tmp_path)
    yield community
    community.stop()


@pytest.fixture(scope="session")
def failing_disk(tmp_path_factory):
    library = tmp_path_factory.mktemp("disk") / "failing_disk.so"
    source = INTEROP / "peers/failing_disk.c"
    subprocess.run(
        ["cc", "-Wall", "-Werror", "-shared", "-fPIC", "-o", library, source], check=True
    )
    return str(library)
