"""Asking each machine of a Dask cluster whether it can do a run's work."""

import asyncio
import pickle
import uuid
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import distributed

from newsmill.flows.engine.runners import Needs
from newsmill.transforms.base import storage
from newsmill.transforms.base.functions import OwnFunction
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.installation import Installation, installation, mismatch
from newsmill.transforms.work.permit import Permit, permit_fault

_MOST_FAULTS_SHOWN = 3


def check_machines(
    client: distributed.Client, permit: Permit, work: WorkFolder, needs: Needs
) -> None:
    """Raise unless each worker has the driver's code and the work folder, and meets the `needs`.

    The scheduler needs the code too, as it unpickles the tasks.
    """
    ask = _remote_checker()
    same_code = pickle.dumps(partial(_installation_fault, _with_dask(permit.driver)))
    access = pickle.dumps(partial(_access_fault, permit.path, work, needs.files))
    own_code = pickle.dumps(partial(_import_fault, needs.functions))
    by_worker = client.run(ask, same_code, access, own_code)
    answers = {f"worker {at}": fault for at, fault in by_worker.items()}
    answers["scheduler"] = client.run_on_scheduler(ask, same_code)
    machines = defaultdict(list)
    for machine, fault in sorted(answers.items()):
        if fault:
            machines[fault].append(machine)
    messages = [
        f"The Dask {first}{f' (like {len(others)} more)' if others else ''} {fault}"
        for fault, (first, *others) in machines.items()
    ]
    if messages:
        raise NewsmillError("\n".join(messages[:_MOST_FAULTS_SHOWN]))


def _remote_checker() -> Callable[..., Any]:
    """A function that runs pickled checks on a machine and returns the first fault.

    It is an inner function, which travels by value, and so runs where newsmill is missing.
    """

    def first_fault(checks: tuple[bytes, ...]) -> str:
        try:
            return next(filter(None, (pickle.loads(each)() for each in checks)), "")
        except Exception as error:
            return (
                f"lacks newsmill, or has another version of it ({error}). "
                "Install what the driver has, and restart it."
            )

    async def ask(*checks: bytes) -> str:
        # Importing Beam would keep a worker from answering its scheduler.
        return await asyncio.to_thread(first_fault, checks)

    return ask


def _with_dask(found: Installation) -> Installation:
    return found | {"distributed": version("distributed")}


def _installation_fault(wanted: Installation) -> str:
    # So that what is compared is also what this process will run.
    import newsmill.flows.engine.dask_worker  # noqa: F401

    return mismatch(_with_dask(installation()), wanted)


def _import_fault(functions: tuple[OwnFunction, ...]) -> str:
    try:
        for function in functions:
            function.load()
    except NewsmillError as error:
        return f"cannot run a rule of yours. {error}"
    return ""


def _access_fault(permit: str, work: WorkFolder, files: list[str]) -> str:
    if fault := permit_fault(permit):
        return fault
    try:
        storage.write_bytes(f"{work.folder('written')}/{uuid.uuid4().hex}", b"")
    except (OSError, NewsmillError) as error:
        return f"cannot write to the run's work folder: {error}\nRun it as the driver's user."
    for path in files:
        try:
            storage.open_file(path).close()
        except (OSError, NewsmillError) as error:
            return (
                f"cannot read a source: {error}\n"
                "Every worker must reach the sources under the same names as the driver."
            )
    return ""
