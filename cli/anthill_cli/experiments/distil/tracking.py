"""Logs a distillation to MLflow: its parameters, metrics and adapter, but no prompt or reply."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from anthill.base.errors import AnthillError
from anthill_cli.embedded.home import Home

_EXPERIMENT = "anthill-distil"


class Run:
    def __init__(self, home: Home, run_id: str | None = None) -> None:
        """Starts a new MLflow run, or adds to the one with `run_id`."""
        os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # read when MLflow is imported
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
        from mlflow import MlflowClient

        logging.getLogger("mlflow").setLevel(logging.WARNING)
        uri, artifacts = os.environ.get("MLFLOW_TRACKING_URI"), None
        if not uri:
            home.prepare()
            folder = home.subfolder("mlflow").resolve()
            uri, artifacts = f"sqlite:///{folder / 'mlflow.db'}", (folder / "artifacts").as_uri()
        with _explained():
            self._client = MlflowClient(uri)
            if run_id is None:
                found = self._client.get_experiment_by_name(_EXPERIMENT)
                experiment = found.experiment_id if found else self._client.create_experiment(_EXPERIMENT, artifacts)
                run_id = self._client.create_run(experiment).info.run_id
            self.id: str = self._client.get_run(run_id).info.run_id

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with _explained():
            self._client.set_terminated(self.id, "FAILED" if kind else "FINISHED")

    def log_params(self, settings: Mapping[str, object]) -> None:
        with _explained():
            for name, value in settings.items():
                self._client.log_param(self.id, name, value)

    def log_metrics(self, step: int = 0, **metrics: float) -> None:
        with _explained():
            for name, value in metrics.items():
                self._client.log_metric(self.id, name, value, step=step)

    def log_artifacts(self, folder: Path) -> None:
        with _explained():
            self._client.log_artifacts(self.id, str(folder), folder.name)


@contextmanager
def _explained() -> Iterator[None]:
    from mlflow.exceptions import MlflowException

    try:
        yield
    except MlflowException as error:
        raise AnthillError(f"MLflow cannot track the run: {str(error)[:300]} Check MLFLOW_TRACKING_URI.") from None
