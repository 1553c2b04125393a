"""Real light curves for the benchmarks, from the surveys installed under QSOEXPLORE_HOME."""

import numpy as np

import qsoexplore as qx


def pick(survey_name, count, label=None, epochs=(20, 10**9), seed=2027):
    """`count` curves of a survey's default band, chosen at random."""
    survey = qx.Survey.open(survey_name)
    ids = survey.objects.index if label is None else survey.objects.index[survey.objects["label"] == label]
    chosen = []
    for object_id in np.random.default_rng(seed).permutation(ids):
        curve = survey.lightcurve(object_id)
        if epochs[0] <= len(curve) <= epochs[1]:
            chosen.append(curve)
        if len(chosen) == count:
            break
    return chosen
