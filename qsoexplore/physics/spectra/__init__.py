"""Broad-line fits and single-epoch black-hole masses, after Mejía-Restrepo et al. (2016)."""
