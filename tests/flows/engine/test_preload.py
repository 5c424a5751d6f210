"""Each check runs in a child of the real fork server, and so imports for itself."""

import inspect
from functools import partial

import pytest

from newsmill.flows.engine.processes import supervise
from newsmill.transforms.work.folder import WorkFolder


def the_modules_that_workers_need_are_imported():
    import sys

    stages = ["cleaning.clean", "finishing.finish", "duplicates.equal", "tokenizer.adopt"]
    needed = {"newsmill.flows.cli", "newsmill.flows.engine.direct"}
    needed |= {f"newsmill.transforms.stages.{each}" for each in (*stages, "tokenizer.train")}
    assert not (missing := needed - set(sys.modules)), missing


def unused_libraries_are_not_imported():
    import sys

    import pyarrow as pa

    # Here pyarrow looks for pandas.
    assert pa.array([1]).to_pylist() == [1]
    assert not (found := {"pandas", "boto3", "pymongo"} & set(sys.modules)), found


def numba_has_loaded_all_that_it_needs():
    import sys

    from numba.core.registry import cpu_target

    before = set(sys.modules)
    cpu_target.target_context.refresh()
    assert set(sys.modules) == before


def the_collector_runs_seldom_and_skips_the_imports():
    import gc

    assert gc.isenabled() and gc.get_threshold()[0] >= 100_000
    assert gc.get_freeze_count() > 100_000


def a_pipeline_builds_each_view_of_its_options_once():
    from unittest.mock import patch

    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions, TypeOptions
    from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner

    steps = beam.Pipeline(FnApiRunner(), PipelineOptions([])) | beam.Create([1]) | beam.Map(abs)
    with patch.object(TypeOptions, "__init__", side_effect=AssertionError("built again")):
        steps | beam.Map(str)


def views_share_their_values_and_a_copy_does_not():
    import copy
    import pickle

    from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions

    options = PipelineOptions([], direct_num_workers=2)
    view = options.view_as(DirectOptions)
    view.view_as(DirectOptions).direct_num_workers = 3
    for other in (copy.deepcopy(options), pickle.loads(pickle.dumps(options))):
        assert other.view_as(DirectOptions).direct_num_workers == 3
        other.view_as(DirectOptions).direct_num_workers = 4
        assert other.get_all_options()["direct_num_workers"] == 4
    assert view.direct_num_workers == options.get_all_options()["direct_num_workers"] == 3


def a_class_of_step_is_searched_for_state_once():
    import cProfile
    import pstats

    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions
    from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner

    def searches():
        with cProfile.Profile() as profile, beam.Pipeline(FnApiRunner(), PipelineOptions([])) as p:
            p | beam.Create([-1, 2]) | beam.Map(abs) | beam.Map(str)
        return "get_dofn_specs" in pstats.Stats(profile).get_stats_profile().func_profiles

    assert [searches(), searches()] == [True, False]


def a_bundles_sampler_wakes_up_often():
    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions
    from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner
    from apache_beam.runners.worker.statesampler import get_current_tracker
    from apache_beam.testing.util import assert_that, equal_to

    with beam.Pipeline(FnApiRunner(), PipelineOptions([])) as root:
        period = beam.Map(lambda _: get_current_tracker().sampling_period_ms)
        assert_that(root | beam.Create([0]) | period, equal_to([5]))


@pytest.mark.parametrize(
    "check",
    [
        the_modules_that_workers_need_are_imported,
        unused_libraries_are_not_imported,
        numba_has_loaded_all_that_it_needs,
        the_collector_runs_seldom_and_skips_the_imports,
        a_pipeline_builds_each_view_of_its_options_once,
        views_share_their_values_and_a_copy_does_not,
        a_class_of_step_is_searched_for_state_once,
        a_bundles_sampler_wakes_up_often,
    ],
)
def test_in_a_worker(check, tmp_path):
    # As source, because the child cannot import this file.
    job = partial(exec, f"{inspect.getsource(check)}\n{check.__name__}()", {})
    supervise(WorkFolder(str(tmp_path)), job, lambda: None)
