"""Replaces each process's many OU terms by the few that a light curve can tell apart.

The terms are a positive measure over the variable u of `Resolution`. Its Gauss quadrature rule of
order J is again a sum of J terms with positive variances, so the result is always a valid process.
The PSD at any frequency has simple poles in u, and for those the rule's error follows from the
measure's orthogonal polynomials. J is the first order at which that error is small enough.
"""

from typing import NamedTuple

import numpy as np

from qsoexplore.gp.lanes import (
    WIDTH,
    any_greater,
    compiled,
    copysign,
    exp,
    fill,
    greater,
    inlined,
    load,
    log,
    maximum,
    minimum,
    sqrt,
    store,
)
from qsoexplore.gp.resolution import Resolution
from qsoexplore.gp.terms import Terms, unpack
from qsoexplore.lightcurve import Array

MAX_ORDER = 48
_TINY = 1e-290


class Blocks(NamedTuple):
    """Processes in B blocks of WIDTH. One with fewer terms than its block has no variance in the rest."""

    members: np.ndarray  # (B, WIDTH) index of each process in the batch; a part-filled block repeats one
    orders: np.ndarray  # (B,) number of terms
    rates: Array  # (B, J, WIDTH) radians a day
    variances: Array  # (B, J, WIDTH) mag²


def compress(terms: Terms, resolution: Resolution) -> Blocks:
    """The fewest terms that give each process's likelihood at this resolution."""
    if len(terms.ln_rates) > 1:
        recurrences = _recurrences(terms.ln_rates, terms.ln_weights, terms.drive, *resolution)
        return Blocks(*_gauss_rules(*recurrences, resolution.slow, resolution.fast))
    return Blocks(*_single_terms(np.exp(terms.ln_rates[0]), terms.drive))


@compiled
def _single_terms(rate: Array, drive: Array) -> tuple[np.ndarray, np.ndarray, Array, Array]:
    """The fields of `Blocks` for processes of one term, which need no compressing."""
    members, orders = _group(np.ones(len(rate)))
    rates, variances = np.empty((len(orders), 1, WIDTH)), np.empty((len(orders), 1, WIDTH))
    for block in range(len(orders)):
        for lane in range(WIDTH):
            index = members[block, lane]
            rates[block, 0, lane], variances[block, 0, lane] = rate[index], drive[index] / (2 * rate[index])
    return members, orders, rates, variances


@compiled
def _recurrences(
    ln_rates: Array,
    ln_weights: Array,
    drive: Array,
    slow: float,
    fast: float,
    frequencies: Array,
    poles: np.ndarray,
    allowances: Array,
    floor: float,
) -> tuple[Array, Array, Array]:
    """Each process's order, and the α and β of its monic orthogonal polynomials, by Stieltjes's method.

    α and β are (blocks, MAX_ORDER, WIDTH), and β₀ is the measure's mass.
    """
    size, count = ln_rates.shape
    blocks, probes = (count + WIDTH - 1) // WIDTH, len(frequencies)
    orders, drives = np.empty(blocks * WIDTH), np.ones(blocks * WIDTH)
    drives[:count] = drive
    alphas, betas = np.empty((blocks, MAX_ORDER, WIDTH)), np.empty((blocks, MAX_ORDER, WIDTH))
    nodes, masses = np.empty((size, WIDTH)), np.empty((size, WIDTH))
    at_nodes, at_poles = np.empty((size, 2, WIDTH)), np.empty((probes, 4, WIDTH))
    limits = np.empty((probes, WIDTH))

    for block in range(blocks):
        scale = load(drives, block) / unpack(ln_rates, ln_weights, block * WIDTH, nodes, masses)
        for p in range(probes):
            psd = fill(0.0)
            for k in range(size):
                psd += load(masses, k) / (load(nodes, k) * load(nodes, k) + frequencies[p] ** 2)
            limit = (psd + floor / scale) * allowances[p]
            store(limits, p, limit * limit)
            for part in range(4):  # real and imaginary parts of the last two polynomials
                store(at_poles, 4 * p + part, 1.0 if part == 0 else 0.0)
        for k in range(size):
            rate = load(nodes, k)
            inverse = 1.0 / ((rate + slow) * (rate + fast))
            store(nodes, k, log((rate + slow) * (rate + slow) * inverse))
            store(masses, k, load(masses, k) * (rate + fast) * inverse)
            store(at_nodes, 2 * k, 1.0)
            store(at_nodes, 2 * k + 1, 0.0)

        unfinished, order = fill(1.0), fill(0.0)
        alpha, beta, last_norm = fill(0.0), fill(0.0), 1.0 / scale
        for j in range(MAX_ORDER):
            norm, moment = fill(_TINY), fill(0.0)
            for k in range(size):
                value = load(at_nodes, 2 * k)
                if j:
                    following = (load(nodes, k) - alpha) * value - beta * load(at_nodes, 2 * k + 1)
                    store(at_nodes, 2 * k + 1, value)
                    store(at_nodes, 2 * k, following)
                    value = following
                share = load(masses, k) * value * value
                norm += share
                moment += share * load(nodes, k)
            alpha, beta, last_norm = moment / norm, norm / last_norm, norm
            store(alphas, block * MAX_ORDER + j, alpha)
            store(betas, block * MAX_ORDER + j, beta)

            # The rule of order j is off by about norm / |p_j p_(j+1)| at a pole.
            tightest = fill(np.inf)
            for p in range(probes):
                real, imag = load(at_poles, 4 * p), load(at_poles, 4 * p + 1)
                offset, height = poles[p].real - alpha, poles[p].imag
                next_real = offset * real - height * imag - beta * load(at_poles, 4 * p + 2)
                next_imag = offset * imag + height * real - beta * load(at_poles, 4 * p + 3)
                store(at_poles, 4 * p, next_real)
                store(at_poles, 4 * p + 1, next_imag)
                store(at_poles, 4 * p + 2, real)
                store(at_poles, 4 * p + 3, imag)
                product = (real * real + imag * imag) * (next_real * next_real + next_imag * next_imag)
                tightest = minimum(tightest, product * load(limits, p))
            if j:
                unfinished *= greater(norm * norm, tightest)
            order += unfinished
            if not any_greater(unfinished, 0.0):
                break
        store(orders, block, order)
    return orders[:count], alphas, betas


@compiled
def _gauss_rules(
    orders: Array, alphas: Array, betas: Array, slow: float, fast: float
) -> tuple[np.ndarray, np.ndarray, Array, Array]:
    """The fields of `Blocks`, from each recurrence's Jacobi matrix (Golub and Welsch's method)."""
    members, sizes = _group(orders)
    most = sizes[0] if len(sizes) else 1
    rates, variances = np.empty((len(sizes), most, WIDTH)), np.empty((len(sizes), most, WIDTH))
    diagonal, coupling, first = np.empty((most, WIDTH)), np.empty((most, WIDTH)), np.empty((most, WIDTH))
    masses = np.empty(WIDTH)
    for block in range(len(sizes)):
        order = sizes[block]
        for j in range(order):
            store(diagonal, j, -1.0)
            store(coupling, j, 0.0)
            store(first, j, 0.0)
        for lane in range(WIDTH):
            source, source_lane = divmod(members[block, lane], WIDTH)
            unused = order - int(orders[members[block, lane]])  # these come first, and get no variance
            masses[lane], first[unused, lane] = betas[source, 0, source_lane], 1.0
            for j in range(order - unused):
                diagonal[unused + j, lane] = alphas[source, j, source_lane]
                if j:
                    coupling[unused + j - 1, lane] = betas[source, j, source_lane]
        mass = load(masses, 0)
        for j in range(order):
            store(coupling, j, sqrt(load(coupling, j)))
        _diagonalise(diagonal, coupling, first, order)
        for j in range(order):
            ratio = minimum(exp(load(diagonal, j)), 1 - 1e-12)
            rate = maximum((fast * ratio - slow) / (1.0 - ratio), 1e-7 * slow)
            store(rates, block * most + j, rate)
            store(
                variances,
                block * most + j,
                mass * load(first, j) * load(first, j) * (rate + slow) / (2.0 * rate),
            )
    return members, sizes, rates, variances


@inlined
def _group(orders: Array) -> tuple[np.ndarray, np.ndarray]:
    """The members of blocks of processes of like order, highest first, and each block's highest order."""
    places = np.zeros(MAX_ORDER + 2, np.intp)  # a counting sort
    for order in orders:
        places[MAX_ORDER + 1 - int(order)] += 1
    places, ranked = np.cumsum(places), np.empty((len(orders) + WIDTH - 1) // WIDTH * WIDTH, np.intp)
    for index, order in enumerate(orders):
        ranked[places[MAX_ORDER - int(order)]] = index
        places[MAX_ORDER - int(order)] += 1
    for spare in range(len(orders), len(ranked)):
        ranked[spare] = ranked[spare - 1]
    members = ranked.reshape(-1, WIDTH)
    return members, np.array([int(orders[index]) for index in members[:, 0]])


@inlined
def _diagonalise(diagonal: Array, coupling: Array, first: Array, order: int) -> None:
    """Implicit QL: leave the eigenvalues in `diagonal` and the eigenvectors' first components in `first`."""
    for low in range(order - 1):
        for _ in range(40):
            link = load(coupling, low)
            if not any_greater(link * link, 1e-16):
                break
            half = 0.5 * (load(diagonal, low + 1) - load(diagonal, low))
            shift = load(diagonal, low) - link * link / (
                half + copysign(sqrt(half * half + link * link + _TINY), half)
            )
            pivot = load(diagonal, order - 1) - shift
            sine, cosine, carry = fill(1.0), fill(1.0), fill(0.0)
            for i in range(order - 2, low - 1, -1):
                bulge, kept = sine * load(coupling, i), cosine * load(coupling, i)
                pivot += copysign(1e-140, pivot)  # a lane that has converged rotates by nothing, not by 0/0
                length = sqrt(bulge * bulge + pivot * pivot)
                store(coupling, i + 1, length)
                inverse = 1.0 / length
                sine, cosine = bulge * inverse, pivot * inverse
                below = load(diagonal, i + 1) - carry
                turn = (load(diagonal, i) - below) * sine + 2.0 * cosine * kept
                carry = sine * turn
                store(diagonal, i + 1, below + carry)
                pivot = cosine * turn - kept
                upper, lower = load(first, i), load(first, i + 1)
                store(first, i + 1, sine * upper + cosine * lower)
                store(first, i, cosine * upper - sine * lower)
            store(diagonal, low, load(diagonal, low) - carry)
            store(coupling, low, pivot)
