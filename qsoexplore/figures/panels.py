"""Several plots side by side in one figure, under one legend."""

from collections.abc import Sequence

from qsoexplore.figures.style import Trace

GAP = 0.09


def side_by_side(
    panels: Sequence[tuple[list[Trace], dict, dict]], first: int = 1
) -> tuple[list[Trace], dict]:
    """Traces and layout for panels given as (traces, x axis, y axis). Axes are numbered from `first`."""
    traces, layout, named = [], {}, set()
    width = (1 + GAP) / max(len(panels), 1)
    for place, (own, x_axis, y_axis) in enumerate(panels):
        n = "" if place + first == 1 else place + first
        domain = [place * width, min(1, (place + 1) * width - GAP)]
        layout[f"xaxis{n}"] = {**x_axis, "domain": domain, "anchor": f"y{n}"}
        layout[f"yaxis{n}"] = {**y_axis, "anchor": f"x{n}"}
        for trace in own:
            name = trace.get("name")
            legend = {"legendgroup": name or "", "showlegend": bool(name) and name not in named}
            traces.append({**legend, **trace, "xaxis": f"x{n}", "yaxis": f"y{n}"})
            named.add(name)
    return traces, layout
