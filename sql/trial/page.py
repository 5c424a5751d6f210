"""A trial as a page."""

from collections.abc import Iterator

from newsmill.sql.report import page as kit
from newsmill.sql.report.figures import counted
from newsmill.sql.trial import tables
from newsmill.transforms.tools.trial.results import BETTER, CANNOT_TELL, CURVE_POINTS, WORSE


def trial_page(found: tables.Findings) -> kit.Page:
    deciding = found.deciding()
    reasons = [[kit.Code(name), f": {words}"] for name, words in tables.verdicts(found)]
    conclusion: list[kit.Block] = [
        kit.Verdict(_answer(found), reasons),
        *map(kit.Notice, found.warnings),
        kit.Table(*tables.cost_table(found)),
    ]
    sections = [kit.Section("Conclusion", conclusion), kit.Section("Curves", [*_curves(found)])]
    for name, scores in found.by_source().items():
        marked = [at for at, each in enumerate(scores) if each.verdict is None]
        table = kit.Table(*tables.score_table(scores), label_columns=2, marked=marked)
        sections.append(
            kit.Section(f"On {name}", [table, kit.Note(f"{tables.amount(scores[0])}.")])
        )
    if found.rivals:
        table = kit.Table(*tables.rival_table(found), label_columns=2)
        note = kit.Note(f"On all languages of {deciding[0].text}.")
        sections.append(kit.Section("Between the variants", [table, note]))
    sections.append(kit.Section("Method", [*map(kit.Paragraph, found.method)]))
    return kit.Page(
        "Trial",
        f"{found.corpus} and {counted(len(deciding) - 1, 'variant')}, with "
        f"{counted(len(deciding[0].by_seed), 'seed')} each, on {found.device}",
        [section for section in sections if section.blocks],
    )


def _answer(found: tables.Findings) -> str:
    verdicts = [each.verdict for each in found.deciding()[1:]]
    if not verdicts:
        return f"{found.scores[0].bits_per_byte:.4f} bits per byte"
    counts = {each: verdicts.count(each) for each in (BETTER, WORSE, CANNOT_TELL)}
    words = ", ".join(f"{each}: {count}" for each, count in counts.items() if count)
    if len(verdicts) == 1:
        words = str(verdicts[0])
    return f"Too small to go by ({words})" if found.is_too_small else words.capitalize()


def _curves(found: tables.Findings) -> Iterator[kit.Block]:
    if not found.curves:
        return
    steps = [f"{point / CURVE_POINTS:.0%}" for point in range(1, CURVE_POINTS + 1)]
    yield kit.LineChart(
        "Bits per byte, by the share of the training that is done",
        steps,
        {name: runs.tolist() for name, runs in found.curves.items()},
    )
    if len(found.curves) > 1:
        baseline = next(iter(found.curves.values()))
        yield kit.LineChart(
            "Percent more bits than the baseline with the same seed",
            steps,
            {name: (100 * (runs / baseline - 1)).tolist() for name, runs in found.curves.items()},
        )
    yield kit.Note(
        "A line is the mean of the seeds, and its band their range. The curves are measured on a "
        "tenth of the sample of val, so they end near the scores below, not at them."
    )
