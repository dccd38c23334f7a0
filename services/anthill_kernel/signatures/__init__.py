"""The coordination detector's routes: fingerprints, the log as a file, and a quiz's transcript."""
