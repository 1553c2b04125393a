"""How many objects cross the plane once their suspect epochs are masked: `python -m benchmarks.masking`.

It needs `qsoexplore fetch stripe82-sample`. Every missed quasar and every rejected star is tried.
"""

from functools import cache

import pandas as pd

from qsoexplore.analysis.population import Selection
from qsoexplore.analysis.review.case import plane_margin
from qsoexplore.analysis.review.desk import Desk
from qsoexplore.analysis.review.suspects import find_suspects
from qsoexplore.inference import fit
from qsoexplore.selection.hyperplane import published_planes

FOUND_QUASARS_TRIED = 500


def main():
    desk = Desk.open("stripe82-sample", "r")
    population = desk.selection.population
    planes = {"published": published_planes()[1.0], "fitted here": desk.plane}
    in_paper = desk.survey.objects["in_paper"].reindex(population.fits.index).to_numpy(bool)
    drawn = population.fits.index.isin(
        population.fits[population.quasar].sample(FOUND_QUASARS_TRIED, random_state=0).index
    )

    @cache
    def crossings(object_id):
        posterior = fit(desk.survey.lightcurve(object_id, "r"), "infinite-ou", warn=False)
        suspects = find_suspects(posterior)
        return {"suspects": bool(suspects.epochs)} | {
            name: (plane_margin(posterior, plane) > 0) != (plane_margin(suspects.cleaned, plane) > 0)
            for name, plane in planes.items()
        }

    rows = []
    for name, plane in planes.items():
        selection = Selection.by_plane(population, plane)
        groups = {
            "missed quasars": selection.missed,
            "missed quasars of the paper's list": selection.missed & in_paper,
            "rejected RR Lyrae": population.star & selection.rejected,
            "found quasars, a random sample": drawn & selection.selected,
        }
        for group, members in groups.items():
            found = pd.DataFrame(map(crossings, population.fits.index[members]))
            rows.append(
                (
                    name,
                    group,
                    len(found),
                    found["suspects"].sum(),
                    found[name].sum(),
                    f"{found[name].mean():.1%}",
                )
            )
    print(f"{population.quasar.sum():,} quasars and {population.star.sum():,} RR Lyrae; planes for ratio 1")
    columns = ["plane", "objects", "count", "with suspects", "cross", "share"]
    print(pd.DataFrame(rows, columns=columns).to_string(index=False))


if __name__ == "__main__":
    main()
