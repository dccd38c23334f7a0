"""The coordination detector: folds that turn a run's traffic into a `Fingerprint`. docs/lab.md has the rules."""

from anthill.detector.fold import Detector

__all__ = ["Detector"]
