"""The Kalman filter and smoother for a sum of OU terms plus a mean under a flat prior.

The filter runs on the data y and on a vector of ones side by side; that gives yᵀC⁻¹y, 1ᵀC⁻¹y and
1ᵀC⁻¹1, which are all that integrating out the mean needs. Time is linear in the number of epochs.
"""

import math

import numpy as np

from qsoexplore.gp.lanes import (
    WIDTH,
    Lanes,
    compiled,
    exp2,
    fill,
    inlined,
    load,
    log,
    maximum,
    scratch,
    store,
)
from qsoexplore.gp.quadrature import MAX_ORDER
from qsoexplore.lightcurve import Array

# Epochs whose decays are computed ahead of the recursion, and whose variances share one logarithm.
_STRETCH = 8
# Squared errors are held within these, so that the product of a stretch of variances stays finite.
NOISE_RANGE = (1e-30, 1e30)

# Rows of the work array, for each term.
_DECAY, _GAIN, _EXPLAINED, _DATA, _ONES, _FIELDS = range(6)
_WORK_ROWS, _DECAY_ROWS = _FIELDS * MAX_ORDER, _STRETCH * MAX_ORDER
_KNOWN_ROWS = MAX_ORDER * (MAX_ORDER + 1) // 2


@inlined
def _decay(rate: Lanes, gap: float) -> Lanes:
    return exp2(rate * (-gap * (1 / math.log(2))))


@inlined
def _filter(
    gaps: Array,
    data: Array,
    noise: Array,
    white: Lanes,
    rates: Array,
    variances: Array,
    order: int,
    trace: Array | None,
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """ln|C|, yᵀC⁻¹y, 1ᵀC⁻¹y and 1ᵀC⁻¹1 for one block.

    `known` is the lower triangle of the state covariance that earlier epochs explain. If given,
    `trace` (N, J + 3, WIDTH) receives each epoch's gains, precision and two innovations.
    """
    work, known, decays = scratch(_WORK_ROWS), scratch(_KNOWN_ROWS), scratch(_DECAY_ROWS)
    for row in range(order * _FIELDS):
        store(work, row, 0.0)
    for cell in range(order * (order + 1) // 2):
        store(known, cell, 0.0)
    ln_det, product, yy, y1, ones = fill(0.0), fill(1.0), fill(0.0), fill(0.0), fill(0.0)
    precision, data_step, ones_step = fill(0.0), fill(0.0), fill(0.0)
    for n in range(len(gaps)):
        if n % _STRETCH == 0:
            ln_det, product = ln_det + log(product), fill(1.0)
            for i in range(order):
                for ahead in range(min(_STRETCH, len(gaps) - n)):
                    store(decays, ahead * order + i, _decay(load(rates, i), gaps[n + ahead]))
        data_error, ones_error, signal = fill(data[n]), fill(1.0), fill(0.0)
        for i in range(order):
            row = i * _FIELDS
            decay = load(decays, n % _STRETCH * order + i)
            gain = decay * load(work, row + _GAIN)
            data_state = decay * load(work, row + _DATA) + gain * data_step
            ones_state = decay * load(work, row + _ONES) + gain * ones_step
            data_error -= data_state
            ones_error -= ones_state
            store(work, row + _DECAY, decay)
            store(work, row + _GAIN, gain)
            store(work, row + _DATA, data_state)
            store(work, row + _ONES, ones_state)
        cell = 0
        for i in range(order):
            decay, gain = load(work, i * _FIELDS + _DECAY), load(work, i * _FIELDS + _GAIN)
            scaled_gain, explained = gain * precision, fill(0.0)
            for row in range(0, i * _FIELDS, _FIELDS):
                value = decay * load(work, row + _DECAY) * load(known, cell) + scaled_gain * load(
                    work, row + _GAIN
                )
                store(known, cell, value)
                store(work, row + _EXPLAINED, load(work, row + _EXPLAINED) + value)
                explained += value
                cell += 1
            value = gain * gain * precision + decay * decay * load(known, cell)
            store(known, cell, value)
            store(work, i * _FIELDS + _EXPLAINED, explained + value)
            cell += 1
        for i in range(order):
            gain = load(variances, i) - load(work, i * _FIELDS + _EXPLAINED)
            store(work, i * _FIELDS + _GAIN, gain)
            signal += gain
        total = maximum(signal, 0.0) + (white + noise[n])
        precision = 1.0 / total
        data_step, ones_step = data_error * precision, ones_error * precision
        yy += data_error * data_step
        y1 += data_error * ones_step
        ones += ones_error * ones_step
        product *= total
        if trace is not None:
            row = n * trace.shape[1]
            for i in range(order):
                store(trace, row + i, load(work, i * _FIELDS + _GAIN))
            store(trace, row + order, precision)
            store(trace, row + order + 1, data_error)
            store(trace, row + order + 2, ones_error)
    return ln_det + log(product), yy, y1, ones


@compiled
def log_likelihood(
    gaps: Array,
    data: Array,
    noise: Array,
    white: Array,
    members: np.ndarray,
    orders: np.ndarray,
    rates: Array,
    variances: Array,
) -> Array:
    """ln L of each process of `Blocks`: (n,), as `white` is.

    `gaps` (days since the epoch before), `data` (mag) and `noise` (mag²) are (N,).
    """
    result, row = np.empty(len(white)), np.empty(WIDTH)
    constant = (len(gaps) - 1) * math.log(2 * math.pi)
    for b in range(len(orders)):
        for lane in range(WIDTH):
            row[lane] = white[members[b, lane]]
        block = (gaps, data, noise, load(row, 0), rates[b], variances[b])
        # Given as a constant, an order of 1 compiles to a much shorter loop.
        ln_det, yy, y1, ones = (
            _filter(*block, 1, None) if orders[b] == 1 else _filter(*block, orders[b], None)
        )
        store(row, 0, -0.5 * (yy - y1 * y1 / ones + ln_det + log(ones) + constant))
        for lane in range(WIDTH):
            result[members[b, lane]] = row[lane]
    return result


@compiled
def smooth(
    gaps: Array, data: Array, noise: Array, white: Array, order: int, rates: Array, variances: Array
) -> Array:
    """For one block, (N, 4, WIDTH): at each epoch the mean and variance of the noiseless magnitude
    given all the data, then the residual and its variance given all the other epochs.

    This is de Jong's backward pass, with the terms that an unknown mean adds.
    """
    trace, result = np.empty((len(gaps), order + 3, WIDTH)), np.empty((len(gaps), 4, WIDTH))
    _, _, y1, ones = _filter(gaps, data, noise, load(white, 0), rates, variances, order, trace)
    mean = y1 / ones
    work, information = np.zeros((order, _FIELDS, WIDTH)), np.zeros((order, order, WIDTH))
    for n in range(len(gaps) - 1, -1, -1):
        row = n * (order + 3)
        precision, ones_error = load(trace, row + order), load(trace, row + order + 2)
        data_error = load(trace, row + order + 1) - mean * ones_error
        signal, later, data_pull, ones_pull = fill(0.0), fill(0.0), fill(0.0), fill(0.0)
        for i in range(order):
            gain, informed = load(trace, row + i), fill(0.0)
            for j in range(order):
                informed += load(information, i * order + j) * load(trace, row + j)
            store(work, i * _FIELDS + _EXPLAINED, informed * precision)
            signal += gain
            later += gain * informed
            data_pull += gain * load(work, i * _FIELDS + _DATA)
            ones_pull += gain * load(work, i * _FIELDS + _ONES)

        # This epoch's entries of C⁻¹(y − mean), C⁻¹1 and the diagonal of C⁻¹.
        data_weight, ones_weight = (data_error - data_pull) * precision, (ones_error - ones_pull) * precision
        diagonal = precision + later * precision * precision
        own_noise = load(white, 0) + noise[n]
        noise_share, leverage = own_noise * precision, own_noise * ones_weight
        store(result, 4 * n, data[n] - own_noise * data_weight)
        store(result, 4 * n + 1, noise_share * (signal - noise_share * later) + leverage * leverage / ones)
        left_out = 1.0 / (diagonal - ones_weight * ones_weight / ones)
        store(result, 4 * n + 2, data_weight * left_out)
        store(result, 4 * n + 3, left_out)

        for i in range(order):
            at = i * _FIELDS
            decay = _decay(load(rates, i), gaps[n])
            store(work, at + _DECAY, decay)
            store(work, at + _DATA, decay * (load(work, at + _DATA) + data_weight))
            store(work, at + _ONES, decay * (load(work, at + _ONES) + ones_weight))
        for i in range(order):
            for j in range(order):
                crossed = load(work, i * _FIELDS + _EXPLAINED) + load(work, j * _FIELDS + _EXPLAINED)
                decay = load(work, i * _FIELDS + _DECAY) * load(work, j * _FIELDS + _DECAY)
                store(
                    information,
                    i * order + j,
                    decay * (load(information, i * order + j) - crossed + diagonal),
                )
    return result
