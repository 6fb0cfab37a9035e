"""What every model is fitted and judged on: rows, their encoding, their splits, and metrics."""
