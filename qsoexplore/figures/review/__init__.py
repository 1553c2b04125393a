"""The plots, thumbnails and report of a review."""
