"""How the Data tab's two judgements fare on real curves. Needs the surveys stripe82-sample and crts."""

from qsoexplore import Survey
from qsoexplore.analysis.lookalikes import simulate_lookalikes
from qsoexplore.analysis.placement import Comparison, usual_sampling

COMPARED, EACH_CLASS = 500, 20


def main() -> None:
    stripe82, crts = Survey.open("stripe82-sample"), Survey.open("crts")
    usual = usual_sampling(stripe82, "r")
    for survey in (stripe82, crts):
        curves = survey.lightcurves(ids=survey.objects.sample(COMPARED, random_state=1).index)
        unlike = [bool(Comparison.of(curve, usual).unlike) for _, curve in curves]
        print(f"{survey.name}: {sum(unlike)} of {len(unlike)} curves are called unlike stripe82-sample")
    for label, objects in crts.objects.groupby("label"):
        curves = crts.lightcurves(ids=objects.sample(EACH_CLASS, random_state=1).index)
        quasars = sum(simulate_lookalikes(curve).verdict().margin > 0 for _, curve in curves)
        print(f"crts, {label}: {quasars} of {EACH_CLASS} are called quasars by simulations", flush=True)


if __name__ == "__main__":
    main()
