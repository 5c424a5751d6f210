"""A trial's scores as tables and sentences for people."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TextIO

from newsmill.sql.output import OutputFormat, printable, text_table, write_rows
from newsmill.sql.report.figures import MISSING, change, counted, duration, rounded
from newsmill.transforms.tools.loader.choice import Array
from newsmill.transforms.tools.trial.results import ALL_LANGUAGES, CANNOT_TELL, Score

Cells = tuple[list[str], list[list[str]]]


@dataclass(frozen=True)
class Findings:
    """All that a trial says. Of each source and language, the baseline's score comes first."""

    corpus: str
    device: str
    scores: Sequence[Score]
    rivals: Sequence[tuple[str, Score]]
    curves: dict[str, Array]
    method: Sequence[str]
    warnings: Sequence[str]
    is_too_small: bool

    def by_source(self) -> dict[str, list[Score]]:
        return {name: list(own) for name, own in groupby(self.scores, lambda score: score.text)}

    def deciding(self) -> list[Score]:
        """Each variant's score on all languages of the first source."""
        first = self.scores[0]
        return [each for each in self.scores if (each.text, each.lang) == (first.text, first.lang)]


def write_findings(out: TextIO, output: OutputFormat, found: Findings) -> None:
    if output != OutputFormat.TABLE:
        rows = [(*score, found.is_too_small, found.warnings) for score in found.scores]
        write_rows(out, output, [*Score._fields, "budget_too_small", "warnings"], rows)
        return
    lines = text_table(*cost_table(found), [False, True, True, True])
    for scores in found.by_source().values():
        lines += ["", amount(scores[0])]
        lines += text_table(*score_table(scores), [False, False, True, True, True, False])
    if found.rivals:
        lines += ["", f"Between the variants, on {found.scores[0].text}"]
        lines += text_table(*rival_table(found), [False, False, True, True, False])
    lines += ["", *found.method, *(f"Warning: {printable(each)}" for each in found.warnings), ""]
    lines += [printable(f"{name}: {words}") for name, words in verdicts(found)]
    out.writelines(line + "\n" for line in lines)


def amount(score: Score) -> str:
    return f"On {score.text}: {counted(score.texts, 'text')}, {counted(score.bytes, 'byte')}"


def cost_table(found: Findings) -> Cells:
    return ["variant", "parameters", "tokens", "training time"], [
        [each.variant, rounded(each.parameters), rounded(each.tokens), duration(each.seconds)]
        for each in found.deciding()
    ]


def score_table(scores: Sequence[Score]) -> Cells:
    return ["language", "variant", "bits per byte", "difference", "95% interval", "verdict"], [
        [
            each.lang,
            each.variant,
            f"{each.bits_per_byte:.4f}",
            *([_share(each, each.difference), _interval(each)] if each.verdict else ["", ""]),
            each.verdict or "",
        ]
        for each in scores
    ]


def rival_table(found: Findings) -> Cells:
    return ["variant", "against", "difference", "95% interval", "verdict"], [
        [each.variant, other, _share(each, each.difference), _interval(each), each.verdict or ""]
        for other, each in found.rivals
    ]


def verdicts(found: Findings) -> Iterator[tuple[str, str]]:
    """Each variant's name, and its verdict with the figures and the scores that say otherwise."""
    for score in found.deciding()[1:]:
        words = (
            f"{score.verdict}, at {_share(score, score.difference)} bits per byte on {score.text}"
        )
        if score.low is not None and score.high is not None:
            words += f" ({_interval(score)})"
            if score.verdict == CANNOT_TELL and score.low * score.high > 0:
                words += ", as the side with fewer bits loses more text"
        otherwise = [
            f"{each.verdict} on {each.text}" + f" in {each.lang}" * (each.lang != ALL_LANGUAGES)
            for each in found.scores
            if each.variant == score.variant and _says_otherwise(each, score)
        ]
        words += f"; but {', '.join(otherwise)}" * bool(otherwise)
        if found.is_too_small:
            words += ". That holds for this small budget only"
        yield score.variant, f"{words}."


def _says_otherwise(score: Score, deciding: Score) -> bool:
    """Where the whole cannot be told, a single language's verdict is too likely to be chance."""
    is_weak = deciding.verdict == CANNOT_TELL and score.lang != ALL_LANGUAGES
    return score.verdict not in (deciding.verdict, CANNOT_TELL) and not is_weak


def _share(score: Score, difference: float | None) -> str:
    """A difference as a share of the baseline's bits per byte."""
    baseline = score.bits_per_byte - (score.difference or 0)
    return MISSING if difference is None else change(baseline + difference, baseline)


def _interval(score: Score) -> str:
    if score.low is None:
        return MISSING
    return f"{_share(score, score.low)} to {_share(score, score.high)}"
