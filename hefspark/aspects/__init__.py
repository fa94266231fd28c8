"""Labels, associations, calibration, scoring on Spark and evaluation."""
