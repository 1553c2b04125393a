"""Finding out why an object was misclassified, and keeping what the reviewer decides."""
