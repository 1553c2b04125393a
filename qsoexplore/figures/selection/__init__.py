"""Figures that compare ways of selecting quasars."""
