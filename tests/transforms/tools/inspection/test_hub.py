import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from support import newsmill

pytestmark = pytest.mark.slow


@pytest.fixture
def empty_hub(tmp_path):
    """A hub on loopback without any model: the environment that leads there, and its requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

        do_GET = do_POST = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
        kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        yield kept | own, requests
        server.shutdown()


def test_an_unknown_name_costs_one_request_and_gets_a_clear_error(empty_hub):
    env, requests = empty_hub
    done = newsmill("tokenizer", "inspect", "nobody/nothing", "a", status=2, env=env)
    assert "neither a path here nor a model" in done.stderr
    assert requests == ["/nobody/nothing/resolve/main/tokenizer.json"]


def test_without_a_network_the_error_says_so(empty_hub):
    env, requests = empty_hub
    offline = env | {"HF_HUB_OFFLINE": "1"}
    done = newsmill("tokenizer", "inspect", "nobody/nothing", "a", status=1, env=offline)
    assert "could not be fetched" in done.stderr and not requests
