"""Pure functions from results to plotly figures, usable in any notebook."""
