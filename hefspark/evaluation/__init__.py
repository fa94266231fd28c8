"""The paper's evaluation: cross-validation, baselines and measures, as plain arrays."""
