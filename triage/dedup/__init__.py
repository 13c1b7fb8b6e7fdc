"""Tell whether a failure is a known bug: by its fingerprint, or by taking known causes out."""
