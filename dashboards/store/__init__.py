"""The MLflow store of campaigns and bugs. Only `tracking` imports MLflow, which takes seconds."""
