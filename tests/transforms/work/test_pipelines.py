"""The pipelines keep to what Beam's DaskRunner gets right. It gets the rest wrong in silence."""

from copy import copy
from importlib import import_module

import apache_beam as beam
import pytest
from apache_beam.pipeline import PipelineVisitor
from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner

from newsmill.transforms.settings import Settings
from newsmill.transforms.stages.duplicates.equal import FindEqual
from newsmill.transforms.stages.duplicates.near.candidates import FindCandidates
from newsmill.transforms.stages.duplicates.near.checks import CheckPairs
from newsmill.transforms.stages.duplicates.reuse import FindReused
from newsmill.transforms.stages.furniture.learn import LearnFurniture
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.part_files import PublishedPart
from newsmill.transforms.work.partitions import Partitions
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.pipelines import ForEachUnit, Pipeline, _InTurn

PARTS, UNITS = Parts({0: PublishedPart(1, "documents", "keys")}), [(0, None)]
EXAMPLES = [
    ForEachUnit("step", divmod, [(0, 1)]),
    LearnFurniture(UNITS, Partitions(2), PARTS, Settings().boilerplate, None),
    FindEqual(PARTS, False, None, None, None),
    FindCandidates("step", UNITS, Partitions(2), PARTS, Settings().dedupe, None, None),
    CheckPairs("step", UNITS, Partitions(2), PARTS, Settings().dedupe, {}, None),
    FindReused(UNITS, Partitions(2), PARTS, None, None),
]


class Steps(PipelineVisitor):
    """What is directly inside the one transform of a pipeline."""

    def __init__(self):
        self.found = []

    def visit_transform(self, node):
        is_ours = [type(each.transform) is _InTurn for each in (node, node.parent or node)]
        is_inside = node.parent and node.parent.parent and not node.parent.parent.parent
        if (is_inside and not is_ours[0]) or is_ours[1]:
            self.found.append(node)

    enter_composite_transform = visit_transform


def faults(transform):
    root = beam.Pipeline(FnApiRunner())
    transform.work = WorkFolder("/nowhere")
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
@pytest.mark.parametrize("levels", [0, 2])
def test_only_safe_transforms_are_used(transform, levels, monkeypatch):
    monkeypatch.setattr("newsmill.transforms.work.relays.levels_for", lambda _: levels)
    assert faults(copy(transform)) == set()


def test_every_pipeline_has_an_example():
    import_module("newsmill.flows.stages")
    kinds = [each for kind in Pipeline.__subclasses__() for each in (kind, *kind.__subclasses__())]
    whole = {each for each in kinds if "expand" in vars(each) and "newsmill." in each.__module__}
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
