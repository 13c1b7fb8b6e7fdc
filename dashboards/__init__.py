"""What people look at: MLflow runs, bundles, reports and tables."""
