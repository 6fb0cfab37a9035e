import pytest
from support.driver import serving


@pytest.fixture(scope="session")
def server_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("server_cache")


@pytest.fixture(scope="session")
def server(server_cache):
    with serving(server_cache) as address:
        yield address


@pytest.fixture
def stranger(browser):
    """Another person's page: it shares no cookie with `page`."""
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    yield context.new_page()
    context.close()
