"""Surveys: reading files, downloads, the simulator, the Parquet store and batch runs."""
