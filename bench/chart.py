"""Draws each row's ratio to its peer, beside its target, as SVG."""

import math

from meter import Figures

WIDTH, LABELS, ROW, TOP = 760, 170, 24, 44
LOWEST, HIGHEST = 0.5, 50
TICKS = (0.5, 1, 2, 5, 10, 20, 50)


def _x(ratio: float) -> int:
    """Ratios go on a logarithmic axis."""
    share = math.log(min(max(ratio, LOWEST), HIGHEST) / LOWEST) / math.log(HIGHEST / LOWEST)
    return round(LABELS + share * (WIDTH - LABELS - 50))


def chart(rows: dict[str, Figures]) -> str:
    compared = {name: figures for name, figures in rows.items() if "ratio" in figures}
    bottom = TOP + ROW * len(compared)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 30}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LABELS}" y="24" font-weight="bold">Times OpenSpiel, per CPU second. Lines are targets.</text>',
    ]
    for tick in TICKS:
        parts.append(f'<path d="M{_x(tick)} {TOP}V{bottom}" stroke="#ddd"/>')
        parts.append(f'<text x="{_x(tick)}" y="{bottom + 18}" text-anchor="middle" fill="#555">{tick}</text>')
    for place, (name, figures) in enumerate(compared.items()):
        top, ratio, target = TOP + ROW * place, _x(figures["ratio"]), _x(figures["target"])
        colour = "#2f9e72" if figures["met"] else "#d9822b"
        parts += [
            f'<text x="{LABELS - 10}" y="{top + 16}" text-anchor="end">{name}</text>',
            f'<rect x="{LABELS}" y="{top + 4}" width="{ratio - LABELS}" height="16" fill="{colour}"/>',
            f'<path d="M{target} {top + 1}v22" stroke="#000" stroke-width="2"/>',
            f'<text x="{max(ratio, target) + 6}" y="{top + 16}">{figures["ratio"]:g}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
