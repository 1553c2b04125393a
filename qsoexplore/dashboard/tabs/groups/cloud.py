"""The 3-D view."""

import ipywidgets as w

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import State
from qsoexplore.figures.cloud import SURFACE_SHARE, Cloud
from qsoexplore.selection.groups import GROUPS

_COLOURINGS = {"prediction": "Prediction", "label": "Label", "group": "Group"}


class CloudCard(kit.Card):
    def __init__(self, state: State) -> None:
        self.state, self.plot = state, kit.Plot("cloud")
        self.cloud: Cloud | None = None
        self._job = state.job("Drawing the population")
        self._colour = kit.on_change(
            state, kit.menu("Colour by", {}), lambda name: state.update(colour_by=name)
        )
        self._surfaces = w.Checkbox(True, description="Density surfaces", indent=False)
        kit.on_change(state, self._surfaces, lambda _shown: self._draw())
        super().__init__("Population", "", self.plot, tools=[self._surfaces, self._colour])
        self.plot.on_click(self._choose)
        state.watch(self._offer, "colourings", "colour_by")
        state.watch(self._prepare, "population", tab="groups")
        names = ("selection", "curve", "placement", "colour_by", "colourings")
        state.watch(self._draw, *names, tab="groups")

    def _offer(self) -> None:
        options = _COLOURINGS | {name: name for name in self.state.colourings}
        kit.put(
            self._colour, options=[(text, name) for name, text in options.items()], value=self.state.colour_by
        )

    def _prepare(self) -> None:
        population = self.state.population
        if population is None or population.fits.empty:
            self._job.cancel()
            self.cloud = None
            self.plot.message(
                "Loading the fits…" if population is None else "Objects appear here as they are fitted."
            )
        else:
            self._job.start(lambda _run: Cloud(population), self._adopt)

    def _adopt(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self._draw()

    def _draw(self) -> None:
        state, cloud = self.state, self.cloud
        if cloud is None or cloud.population is not state.population:
            return
        colouring = state.colour_by
        current = state.point
        figure = cloud.figure(
            state.colourings[colouring].rename(colouring) if colouring in state.colourings else colouring,
            state.selection,
            None if state.classifier else state.plane,
            None if current is None else current.rename(state.name),
            state.stored_point if state.mask or state.white else None,
            self._surfaces.value,
        )
        self.plot.show(figure)
        self.caption.text = self._caption(cloud)

    def _caption(self, cloud: Cloud) -> str:
        if self.state.colour_by == "group":
            groups = "; ".join(f"{name}, {_lower(GROUPS[name])}" for name in cloud.groups.cat.categories)
            return f"Takata et al.'s groups, with our boundaries. {groups}."
        drawn, fitted = len(cloud.ids), len(cloud.population.fits)
        count = f"{fitted:,}" if drawn == fitted else f"A random {drawn:,} of {fitted:,}"
        kind = "simulated objects" if self.state.survey.info.simulated else "objects"
        return (
            f"{count} {kind} at their infinite-OU medians; surfaces hold {SURFACE_SHARE:.0%} of each "
            "class. Drag to turn, and click a point to choose it."
        )

    def _choose(self, point: kit.Point) -> None:
        if self.cloud and point.trace == 0:
            self.state.select(self.cloud.ids[point.index])


def _lower(text: str) -> str:
    return text[0].lower() + text[1:]
