"""The pipelines keep to what Beam's DaskRunner gets right. It gets the rest wrong in silence."""

import apache_beam as beam
import pytest
from apache_beam.pipeline import PipelineVisitor
from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner

from newsmill.transforms.settings import Settings
from newsmill.transforms.work import pipelines
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.partitions import Buckets

BUCKETS = Buckets(WorkFolder("/nowhere"), [0, 1], 2)
EXAMPLES = [
    pipelines.ForEachUnit(BUCKETS.work, "step", divmod, [(0, 1)]),
    pipelines.CountLines(BUCKETS, Settings().boilerplate),
    pipelines.Dedupe(BUCKETS, Settings().dedupe),
    pipelines.FindCandidates(BUCKETS, Settings().dedupe, [(0, None)]),
    pipelines.CheckPairs(BUCKETS, [(0, None)], {}),
]


class Steps(PipelineVisitor):
    """What is directly inside the one transform of a pipeline."""

    def __init__(self):
        self.found = []

    def visit_transform(self, node):
        if node.parent and node.parent.parent and not node.parent.parent.parent:
            self.found.append(node)

    enter_composite_transform = visit_transform


def faults(transform):
    root = beam.Pipeline(FnApiRunner())
    root | transform
    root.visit(steps := Steps())
    found = set()
    for node in steps.found:
        kind = type(node.transform)
        if kind not in (beam.Create, beam.ParDo, beam.GroupByKey, beam.Flatten):
            found.add(kind.__name__)
        if node.side_inputs:
            found.add("side input")
        if kind is beam.GroupByKey and node.inputs[0].element_type.tuple_types[0] is not int:
            found.add("key")
    taken = {each for node in steps.found for each in node.inputs}
    ends = [each for node in steps.found for each in node.outputs.values() if each not in taken]
    if len(ends) != 1:
        found.add("ends")
    return found


@pytest.mark.parametrize("transform", EXAMPLES, ids=lambda each: type(each).__name__)
def test_only_safe_transforms_are_used(transform):
    assert faults(transform) == set()


def test_every_pipeline_has_an_example():
    kinds = [each for each in vars(pipelines).values() if isinstance(each, type)]
    whole = {each for each in kinds if issubclass(each, beam.PTransform) and "expand" in vars(each)}
    assert whole == set(map(type, EXAMPLES))


@pytest.mark.parametrize(
    ("fault", "rest"),
    [
        ("Reshuffle", lambda pairs: pairs | beam.Reshuffle()),
        ("side input", lambda pairs: pairs | beam.Map(max, beam.pvalue.AsList(pairs))),
        ("_MultiParDo", lambda pairs: (pairs | beam.Map(str).with_outputs("odd")).odd),
        ("ends", lambda pairs: (pairs | beam.Map(str), pairs | beam.Map(repr))),
        ("key", lambda pairs: pairs | beam.GroupByKey()),
    ],
)
def test_the_guard_sees(fault, rest):
    class Unsafe(beam.PTransform):
        def expand(self, begin):
            return rest(begin | beam.Create([("a", 1)]))

    assert fault in faults(Unsafe())
