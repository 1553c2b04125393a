"""Telling quasars from stars: tables in, tables out."""
