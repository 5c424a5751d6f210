import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request

import pytest

from support import NEWSMILL, contents, newsmill, write_jsonl


def ask(url, body=None):
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.load(response)


def eventually(look):
    deadline = time.monotonic() + 180
    while time.monotonic() < deadline:
        try:
            if found := look():
                return found
        except OSError:
            pass
        time.sleep(0.5)
    pytest.fail("Prefect's server did not give what was expected")


@pytest.fixture(scope="module")
def api():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    quiet = {"DO_NOT_TRACK": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
    server = subprocess.Popen(
        [sys.executable, "-m", "prefect", "server", "start", "--host=127.0.0.1", f"--port={port}"],
        env=os.environ | quiet,
        stdout=subprocess.DEVNULL,
    )
    try:
        eventually(lambda: ask(f"http://127.0.0.1:{port}/api/health"))
        yield f"http://127.0.0.1:{port}/api"
    finally:
        server.terminate()
        server.wait()


def flow_run(api, out):
    (run,) = [r for r in ask(f"{api}/flow_runs/filter", {}) if r["parameters"] == {"out": str(out)}]
    return run


def test_a_task_a_stage_and_the_summary_as_an_artifact(api, corpus, tmp_path):
    out = tmp_path / "out"
    newsmill("run", "--demo", "--out", out, env=os.environ | {"PREFECT_API_URL": api})
    assert contents(out) == contents(corpus)
    run = flow_run(api, out)
    assert run["state_type"] == "COMPLETED"
    of_run = {"flow_runs": {"id": {"any_": [run["id"]]}}}

    def finished_tasks():
        tasks = ask(f"{api}/task_runs/filter", of_run)
        done = sorted((t["end_time"], t["name"]) for t in tasks if t["state_type"] == "COMPLETED")
        return len(done) == 7 and [name.rpartition("-")[0] for _, name in done]

    stages = ["extract", "dedupe", "sample", "train", "compare", "tokenize", "publish"]
    assert eventually(finished_tasks) == stages
    (artifact,) = ask(f"{api}/artifacts/filter", of_run)
    assert f"| kept | {len(contents(out)[0])} |" in artifact["data"]


def test_bad_input_fails_the_flow_run_without_a_traceback(api, tmp_path):
    source, out = write_jsonl(tmp_path / "a.jsonl", [{"title": " "}]), tmp_path / "out"
    done = newsmill(
        "run", source, "--out", out, status=2, env=os.environ | {"PREFECT_API_URL": api}
    )
    assert "no article" in done.stderr
    assert flow_run(api, out)["state_type"] == "FAILED"


def test_ctrl_c_spares_the_temporary_server_until_it_has_the_outcome(large_source, tmp_path):
    command = [NEWSMILL, "run", large_source, "--out", tmp_path / "out"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        next(line for line in run.stderr if line.startswith("extract"))
        os.killpg(run.pid, signal.SIGINT)
        assert "Error" not in run.stderr.read()
    assert run.returncode == 130


def test_a_server_that_is_down_is_named(tmp_path):
    # Bound but not listening, so that the port is ours and refuses.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = {"PREFECT_API_URL": f"http://127.0.0.1:{closed.getsockname()[1]}/api"}
        done = newsmill("run", "--demo", "--out", tmp_path / "out", status=1, env=os.environ | down)
    assert "PREFECT_API_URL does not answer" in done.stderr
