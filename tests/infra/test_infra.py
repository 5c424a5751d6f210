"""No container or service is started: each file goes through its own tool's check, and each
command through its own program's parser."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tomllib

import pytest
import typer

from newsmill.flows.cli import app
from newsmill.transforms.settings import load_settings
from support import CHECKOUT, NEWSMILL

INFRA = CHECKOUT / "infra"
UNIT = (INFRA / "newsmill.service").read_text()
DOCKERFILE = (INFRA / "Dockerfile").read_text()


def parsed(command, arguments):
    return command.make_context(command.name, list(arguments)).params


def serve_flags(command):
    assert command[0].endswith("newsmill") and command[1] == "serve"
    return parsed(typer.main.get_command(app).commands["serve"], command[2:])


def compose_program():
    for program in (["docker-compose"], ["docker", "compose"]):
        found = shutil.which(program[0])
        said = found and subprocess.run([*program, "version"], capture_output=True).stdout
        if said and said.startswith(b"Docker Compose"):
            return program
    pytest.skip("Docker Compose 2 or later is not installed")


@pytest.fixture(scope="module")
def services():
    command = [*compose_program(), "-f", INFRA / "compose.yaml", "config", "--format", "json"]
    environment = os.environ | {"ARTICLES": "/articles", "DATA": "/data"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def mounts(service):
    return {each["target"]: each["source"] for each in service["volumes"]}


def test_one_image_and_ports_on_loopback_only(services):
    assert {service["image"] for service in services.values()} == {"newsmill"}
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert [(port["host_ip"], port["target"]) for port in ports] == [("127.0.0.1", 4200)]


def test_the_commands_fit_together(services):
    pytest.importorskip("distributed")
    from distributed.cli import dask_scheduler, dask_worker

    port = parsed(dask_scheduler.main, services["scheduler"]["command"][2:])["port"]
    worker = parsed(dask_worker.main, services["worker"]["command"][2:])
    flow = serve_flags(services["flow"]["command"])
    assert worker["scheduler"] == flow["scheduler"] == f"tcp://scheduler:{port}"
    assert (flow["runner"], flow["cron"], worker["nthreads"]) == ("dask", "30 3 * * *", 1)
    assert mounts(services["flow"])[flow["config"]] == str((INFRA / "settings.toml").resolve())


def test_the_driver_and_the_workers_see_the_files_that_the_settings_name(services):
    settings, shared = load_settings([str(INFRA / "settings.toml")], []), mounts(services["worker"])
    assert shared.items() <= mounts(services["flow"]).items()
    assert {*settings.source.paths, os.path.dirname(settings.run.out)} == shared.keys()


def test_the_settings_are_valid_with_their_examples_too(tmp_path):
    text, count = re.subn(r"(?m)^# (\w+ = )", r"\1", (INFRA / "settings.toml").read_text())
    (file := tmp_path / "settings.toml").write_text(text)
    assert count == 2 and load_settings([str(file)], []).run.workers == 3


def test_the_unit(tmp_path):
    [command] = map(shlex.split, re.findall(r"(?m)^ExecStart=(.*)", UNIT))
    assert serve_flags(command)["cron"] == "30 3 * * *"
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd is not installed")
    # The program must exist. Through a link, as the checkout's path may hold a space or a quote.
    (program := tmp_path / "newsmill").symlink_to(NEWSMILL)
    (unit := tmp_path / "newsmill.service").write_text(UNIT.replace(command[0], f'"{program}"'))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0 and "newsmill.service" not in done.stderr, done.stderr


def test_the_image_is_given_all_that_the_package_needs():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    copied = {
        name for line in re.findall(r"(?m)^COPY (.*) \S+", DOCKERFILE) for name in line.split()
    }
    assert all((CHECKOUT / name).exists() for name in copied)
    assert copied >= {*project["tool"]["setuptools"]["package-dir"].values(), "pyproject.toml"}
    assert copied == set(re.findall(r"!(.*)", (INFRA / "Dockerfile.dockerignore").read_text()))
    [extras] = re.findall(r"(?m)^ARG EXTRAS=(.*)", DOCKERFILE)
    assert set(extras.split(",")) <= project["project"]["optional-dependencies"].keys()
