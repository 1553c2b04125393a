"""Variability against black-hole physics, after Sánchez-Sáez et al. (2018)."""
