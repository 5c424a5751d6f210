"""How figures are written on a page."""

from collections.abc import Sequence

MISSING = "–"


def share(part: float, whole: float, digits: int = 1) -> str:
    """A percentage that is rounded neither to nothing nor to everything.

    >>> share(1, 8), share(0, 8), share(1, 10**6), share(10**6 - 1, 10**6), share(0, 0)
    ('12.5%', '0%', '<0.1%', '>99.9%', '–')
    """
    if not whole:
        return MISSING
    if part in (0, whole):
        return f"{part / whole:.0%}"
    step = 10 ** -(digits + 2)
    if 0 < part / whole < step:
        return f"<{step:.{digits}%}"
    if 1 - step < part / whole < 1:
        return f">{1 - step:.{digits}%}"
    return f"{part / whole:.{digits}%}"


def change(new: float, old: float) -> str:
    """
    >>> change(97, 100), change(100.2, 100), change(5, 0)
    ('−3.00%', '+0.20%', '–')
    """
    return f"{new / old - 1:+z.2%}".replace("-", "−") if old else MISSING


def ratio(amount: float, per: float) -> str:
    return f"{amount / per:.3f}" if per else MISSING


def rounded(count: float) -> str:
    """
    >>> rounded(48_000), rounded(18_432_000), rounded(6_152_000_000)
    ('48,000', '18.4M', '6.15B')
    """
    if count >= 999_950_000:
        return f"{count / 1e9:,.2f}B"
    return f"{count / 1e6:.1f}M" if count >= 1e6 else f"{count:,.0f}"


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "run"), counted(1200, "run")
    ('1 run', '1,200 runs')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = 6) -> str:
    """
    >>> listed(["de", "en", "fr", "ja"], most=2)
    'de, en and 2 more'
    """
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def shortened(name: str, most: int = 48) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"


def duration(seconds: float | None) -> str:
    """
    >>> duration(52.19), duration(600), duration(36_000)
    ('52.2 s', '10.0 min', '10.0 h')
    """
    if seconds is None:
        return MISSING
    if seconds >= 7200:
        return f"{seconds / 3600:,.1f} h"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.1f} min"
