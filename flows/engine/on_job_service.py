"""The runners that take a whole job: portable, Flink, Spark and Dataflow.

None of them lets us call on each worker, so each unit makes the checks before it begins.
"""

import re

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

from newsmill.flows.engine.beam_options import unknown_options
from newsmill.flows.engine.loopback import listen_on_loopback_only
from newsmill.flows.engine.runners import Cluster, Needs
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.permit import Permit
from newsmill.transforms.work.pipelines import Pipeline

# Beam would run `pip freeze` for each pipeline.
_DEFAULTS = ("--experiments=disable_logging_submission_environment", "--no_save_main_session")
_OUR_ERROR = re.compile(r"NewsmillError: (.*?)(?: \[while running |\n\n|\Z)", re.S)
_ANY_ERROR = re.compile(r"^[\w.]*(?:Error|Exception): .*", re.M)


def check(cluster: Cluster, _permit: Permit, _work: WorkFolder, _needs: Needs) -> list[str]:
    """Lines to show about unknown options, which are not refused."""
    # A job service has options of its own, of which only it knows.
    return [f"{each} It is left to the runner." for each in unknown_options(cluster.flags)]


def drive(cluster: Cluster, transform: Pipeline) -> None:
    """Run a pipeline as one job and wait for it."""
    # With environment_type=LOOPBACK, this process serves as the worker.
    listen_on_loopback_only()
    options = PipelineOptions([*_DEFAULTS, *cluster.flags])
    try:
        root = beam.Pipeline(f"{cluster.runner.title()}Runner", options)
        root | transform
        state = root.run().wait_until_finish()
    except Exception as error:
        raise NewsmillError(_cause(cluster, error)) from error
    if state != "DONE":
        raise NewsmillError(f"The {cluster.runner} runner's job ended as {state}.")


def _cause(cluster: Cluster, error: Exception) -> str:
    """The message for a failed job. A worker's error comes as text, amid many tracebacks."""
    text = f"{type(error).__name__}: {error}"
    if ours := _OUR_ERROR.search(text):
        return ours[1].strip()
    if "No module named 'newsmill" in text:
        return "A worker does not have newsmill. Install what the driver has, and restart it."
    return f"The {cluster.runner} runner failed: {(_ANY_ERROR.findall(text) or [text])[-1]}"
