"""Figures as people read them. None is a figure that was not measured."""

NONE = "–"


def count(value: float | None) -> str:
    if value is None:
        return NONE
    return f"{value:,.0f}" if value >= 10 or value == int(value) else f"{value:.2g}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NONE
    for unit, size in (("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"
