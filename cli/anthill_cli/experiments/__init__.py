"""Long, resumable measurements: `bench`, `lab` and `distil`."""
