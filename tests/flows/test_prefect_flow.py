"""One `newsmill serve`, with its real server, is shared by all tests. The last one kills it."""

import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial

import httpx
import psutil
import pytest

from newsmill.flows import demo
from newsmill.flows.orchestration import set_environment
from newsmill.flows.orchestration.order import Order
from newsmill.transforms.stages.publishing.lock import locked
from newsmill.transforms.work.staging import CorpusFolder
from support import NEWSMILL, contents, here, query, write_jsonl

pytestmark = pytest.mark.slow

NEW_YEAR = "0 0 1 1 *"


def eventually(look):
    deadline = time.monotonic() + 300
    while not (found := look()):
        assert time.monotonic() < deadline, "what was expected did not happen"
        time.sleep(0.5)
    return found


class Command:
    def __init__(self, log, *arguments, **environment):
        self.log = log
        with log.open("w") as file:
            self.process = subprocess.Popen(
                [NEWSMILL, *map(str, arguments)],
                cwd=log.parent,
                env=os.environ | environment,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )

    def said(self, words, times=1):
        def look():
            assert self.process.poll() is None, self.log.read_text()
            return self.log.read_text().count(words) >= times

        eventually(look)
        return self.log.read_text().split(words)[times].partition("\n")[0]

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def end(self, send, number):
        """The exit status, once no process is left."""
        family = self.family()
        send(self.process.pid, number)
        status = self.process.wait(60)
        eventually(lambda: not any(map(is_alive, family)))
        assert "Traceback" not in self.log.read_text()
        return status

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


class Served:
    def __init__(self, command, http):
        self.http = http
        self.command, self.folder = command, command.log.parent
        self.out, self.config = self.folder / "out", self.folder / "settings.toml"
        self.ui = command.said("Prefect's UI: ")
        [self.deployment] = self.ask("api/deployments/filter", {})
        command.said("Starting a run.")
        self.ask(f"api/deployments/{self.deployment['id']}/pause_deployment", {})
        command.said("Completed.")

    def ask(self, path, body=None):
        method, url = "GET" if body is None else "POST", f"{self.ui}/{path}"
        # The server says 503 while its SQLite file is locked.
        answer = eventually(
            lambda: (got := self.http.request(method, url, json=body)).status_code != 503 and got
        )
        return json.loads(answer.raise_for_status().content or "null")

    def runs(self, out):
        runs = self.ask("api/flow_runs/filter", {"sort": "EXPECTED_START_TIME_ASC"})
        return [run for run in runs if run["parameters"] == {"out": str(out)}]

    def of_run(self, kind, run):
        return self.ask(f"api/{kind}/filter", {"flow_runs": {"id": {"any_": [run]}}})

    def trigger(self, days_ago=0, deployment=None, name="Scheduled"):
        due = datetime.now(UTC) - timedelta(days=days_ago)
        state = {"type": "SCHEDULED", "name": name, "state_details": {"scheduled_time": str(due)}}
        path = f"api/deployments/{deployment or self.deployment['id']}/create_flow_run"
        return self.ask(path, {"state": state})["id"]

    def state(self, run):
        return self.ask(f"api/flow_runs/{run}")["state"]

    def reaches(self, run, name):
        return eventually(lambda: (state := self.state(run))["name"] == name and state)

    def history(self, run):
        return [state["name"] for state in self.ask(f"api/flow_run_states/?flow_run_id={run}")]

    @contextmanager
    def configured_with(self, old, new):
        before = self.config.read_text()
        self.config.write_text(before.replace(old, new))
        try:
            yield
        finally:
            self.config.write_text(before)


@pytest.fixture(scope="module")
def served(tmp_path_factory, model_file):
    """After its first scheduled run, and with the schedule paused."""
    folder = tmp_path_factory.mktemp("served")
    shutil.copytree(demo.ARTICLES, folder / "articles")
    shutil.copy(model_file, folder / "given.model")
    shutil.copy(demo.SETTINGS, folder / "settings.toml")
    with (folder / "settings.toml").open("a") as file:
        file.write(
            '[source]\npaths = ["articles"]\n'
            '[run]\nout = "out"\ntokenizer = "given.model"\nworkers = 1\nretry_seconds = [1]\n'
        )
    arguments = ["--config=settings.toml", "--cron=* * * * * */10", "--timezone=Asia/Tokyo"]
    with socket.create_server(("127.0.0.1", 0)) as busy:
        environment = {
            "PREFECT_SERVER_API_PORT": str(busy.getsockname()[1]),
            # These spare the server seconds of work.
            "PREFECT_SERVER_SERVICES_SCHEDULER_MAX_RUNS": "3",
            "PREFECT_UI_ENABLED": "false",
        }
        with (
            Command(folder / "log", "serve", *arguments, **environment) as command,
            httpx.Client(trust_env=False, timeout=60, headers={"Connection": "close"}) as http,
        ):
            yield Served(command, http)


@contextmanager
def configured(api):
    # Not imported before, because Prefect reads the environment once.
    set_environment()
    from newsmill.flows.orchestration.connection import using

    with using(api):
        yield


def test_the_schedule_fires_and_shows_stages_progress_and_summary(served, corpus):
    assert contents(served.out) == contents(corpus)
    run = next(run for run in served.runs(served.out) if run["state_name"] == "Completed")
    assert run["auto_scheduled"]
    assert served.deployment["schedules"][0]["schedule"]["timezone"] == "Asia/Tokyo"

    def finished_tasks():
        tasks = [t for t in served.of_run("task_runs", run["id"]) if t["state_name"] == "Completed"]
        return len(tasks) == 5 and [t["name"] for t in sorted(tasks, key=lambda t: t["end_time"])]

    stages = ["extract", "dedupe", "compare", "tokenize", "publish"]
    assert eventually(finished_tasks) == stages
    artifacts = {each["key"]: each["data"] for each in served.of_run("artifacts", run["id"])}
    assert f"| kept | {len(contents(corpus)[0])} |" in artifacts.pop("newsmill-summary")
    assert artifacts == {f"newsmill-{stage}": 100 for stage in stages}


def test_the_ui_finds_its_api_and_has_no_sign_up_dialog(served):
    assert served.ask("ui-settings")["api_url"] == "/api"
    assert served.ask("api/admin/settings")["server"]["ui"]["show_promotional_content"] is False


@pytest.mark.parametrize(
    ("setting", "delay", "name", "message"),
    [
        ("workers=1", 3600, "AwaitingRetry", "Another run is writing"),
        ("workers=1", None, "Failed", "Another run is writing"),
        ("wrokers=1", 3600, "Failed", "Did you mean run.workers?"),
        ('out="elsewhere"', 3600, "Failed", "run.out is no longer"),
    ],
)
def test_a_held_lock_is_retried_until_the_last_try_and_bad_settings_are_not(
    served, tmp_path, setting, delay, name, message
):
    out, api = str(tmp_path), f"{served.ui}/api"
    pending = {"flow_id": served.deployment["flow_id"], "state": {"type": "PENDING"}}
    run = served.ask("api/flow_runs/", pending)["id"]
    with configured(api), locked(CorpusFolder(out)):
        from newsmill.flows.orchestration.attempt import Attempt

        order = Order(None, [demo.ARTICLES], [f"run.out={json.dumps(out)}", f"run.{setting}"])
        Attempt(order, out, api, run, delay)()
    state = served.state(run)
    assert state["name"] == name and message in state["message"]


def test_flags_win_over_the_run_settings(tmp_path):
    overrides = ['run.out="elsewhere"', "run.workers=7"]
    request = Order(None, [demo.ARTICLES], overrides, out=str(tmp_path)).request()
    assert (request.folder.root, request.workers) == (str(tmp_path), 7)


def test_a_database_that_is_down_is_retried_and_its_password_stays_secret(served):
    pytest.importorskip("adbc_driver_postgresql")
    # Bound but not listening, so that the port is ours and refuses.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"postgresql://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/news"
        with served.configured_with('["articles"]', f'["{address}"]\ntable = "articles"'):
            run, shown = served.trigger(), set()

            def awaits_its_retry():
                with suppress(psutil.Error):
                    shown.update(*(each.cmdline() for each in served.command.family()))
                return "AwaitingRetry" in served.history(run)

            eventually(awaits_its_retry)
            state = {"state": {"type": "CANCELLING"}, "force": True}
            served.reaches(run, "Pending")
            served.ask(f"api/flow_runs/{run}/set_state", state)
            served.reaches(run, "Cancelled")
    assert "is not available" in served.command.said("AwaitingRetry: postgresql://me@")
    assert "hunter2" not in f"{shown} {served.command.log.read_text()}"
    for folder, _, names in os.walk(os.environ["PREFECT_HOME"]):
        for name in names:
            with open(os.path.join(folder, name), "rb") as file:
                assert b"hunter2" not in file.read()


def test_of_a_week_of_missed_runs_only_the_last_starts(served, tmp_path):
    with configured(f"{served.ui}/api"):
        from prefect import get_client

        from newsmill.flows.orchestration.schedule import checked_schedule, claim_due_run, deploy

        with get_client(sync_client=True) as client:
            deployment = deploy(client, str(tmp_path), checked_schedule(NEW_YEAR, "UTC"))
            assert deploy(client, str(tmp_path), checked_schedule(NEW_YEAR, None)) == deployment
            *missed, last = [served.trigger(days, deployment) for days in range(7, 0, -1)]
            retry = served.trigger(-1, deployment, "AwaitingRetry")
            tomorrow = served.trigger(-1, deployment)
            assert str(claim_due_run(client, deployment)) == last
            assert claim_due_run(client, deployment) is None
    assert {served.state(run)["name"] for run in [*missed, retry]} == {"Skipped"}
    assert served.state(tomorrow)["name"] == "Scheduled"


def test_bad_input_fails_the_flow_run_of_a_plain_run(served, tmp_path):
    source, out = write_jsonl(tmp_path / "a.jsonl", [{"title": " "}]), tmp_path / "out"
    with configured(f"{served.ui}/api"):
        assert "no article" in here("run", source, "--out", out, status=2).stderr
    assert [run["state_name"] for run in served.runs(out)] == ["Failed"]


def test_a_plain_run_gives_its_summary(served):
    with configured(f"{served.ui}/api"):
        assert (
            "Nothing new" in here("run", demo.ARTICLES, "--out", served.out, "--workers=1").stdout
        )


def test_a_plain_run_adds_a_benchmark(served, tmp_path):
    out, quiz = shutil.copytree(served.out, tmp_path / "out"), tmp_path / "quiz.txt"
    [(text,)] = query(out, "SELECT max_by(text, n_chars) FROM documents WHERE split = 'train'")
    quiz.write_text(text.replace("\n", " "))
    with configured(f"{served.ui}/api"):
        here("run", "--out", out, "--set", f"benchmarks.quiz='{quiz}'", "--workers=1")
    assert text not in [each for (each,) in query(out, "SELECT text FROM documents")]


@pytest.mark.parametrize("command", [["run"], ["serve", "--cron", NEW_YEAR]])
def test_a_server_that_is_down_is_named(tmp_path, command):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with configured(f"http://127.0.0.1:{closed.getsockname()[1]}/api"):
            done = here(*command, demo.ARTICLES, "--out", tmp_path / "out", status=1)
    assert "PREFECT_API_URL does not answer" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--cron", "nightly"], "names no time"),
        (["--cron", "0 0 30 2 *"], "names no time"),
        (["--timezone", "Asia/Kyoto"], "'Asia/Kyoto' is unknown"),
        (["--timezone", ""], "is unknown"),
        (["--config", "absent.toml"], "does not exist"),
        (["--set", "run.workers=-1"], "Bad setting run.workers"),
        (["--set", 'run.out=""'], "set run.out"),
        (["--set", "source.paths=[]"], "set source.paths"),
        (["--tokenizer", "absent.model"], "absent.model"),
        (["--out", "."], "nothing is overwritten"),
        (["absent.jsonl"], "does not exist"),
    ],
)
def test_refusals_come_before_any_server(tmp_path, monkeypatch, arguments, complaint):
    monkeypatch.chdir(tmp_path)
    config = tmp_path / "settings.toml"
    config.write_text(f"source.paths = [{json.dumps(demo.ARTICLES)}]\nrun.out = 'out'")
    errors = here("serve", "--config", config, "--cron", NEW_YEAR, *arguments, status=2).stderr
    assert complaint in errors and "Starting" not in errors
    assert os.listdir() == [config.name]


def test_serve_tells_of_a_pause_and_its_sigterm_spares_the_configured_server(served, tmp_path):
    arguments = ["serve", demo.ARTICLES, "--out", "out", "--cron", NEW_YEAR]
    with configured(f"{served.ui}/api"):
        from prefect import get_client

        from newsmill.flows.orchestration.schedule import checked_schedule, deploy, is_paused

        with get_client(sync_client=True) as client:
            again = partial(deploy, client, str(tmp_path / "out"), checked_schedule(NEW_YEAR, None))
            deployment = again()
            for active in (False, True):
                [schedule] = client.read_deployment_schedules(deployment)
                client.update_deployment_schedule(deployment, schedule.id, active=active)
                assert is_paused(client, again()) != active
    served.ask(f"api/deployments/{deployment}/pause_deployment", {})
    assert "Next run: " in served.command.log.read_text()
    with Command(tmp_path / "log", *arguments, PREFECT_API_URL=f"{served.ui}/api") as command:
        assert command.said("Prefect's UI: ") == served.ui
        assert "paused" in command.log.read_text() and "Next run" not in command.log.read_text()
        assert command.end(os.killpg, signal.SIGTERM) == 130
    assert served.ask("api/health")


def test_sigkill_leaves_no_process_and_the_next_run_closes_the_record(served, large_source):
    shutil.copy(large_source, served.folder / "articles")
    started = served.command.log.read_text().count("extract: started")
    served.trigger()
    served.command.said("extract: started", started + 1)
    assert served.command.end(os.kill, signal.SIGKILL) == -signal.SIGKILL

    def last_states():
        with closing(sqlite3.connect(f"{os.environ['PREFECT_HOME']}/prefect.db")) as records:
            query = "SELECT state_name FROM flow_run ORDER BY start_time DESC LIMIT 2"
            return [name for (name,) in records.execute(query)]

    assert last_states()[0] == "Running"
    with Command(served.folder / "manual", "run", "articles", "--out=out") as manual:
        manual.said("extract: started")
        # The temporary server outlasts Ctrl-C, and so learns the outcome.
        assert manual.end(os.killpg, signal.SIGINT) == 130
    assert last_states() == ["Crashed", "Crashed"]
