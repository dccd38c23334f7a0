import pytest

from anthill.detector.files import scan


@pytest.fixture(scope="session")
def detect(tmp_path_factory):
    """The fingerprint of a file with this content."""
    path = tmp_path_factory.mktemp("logs") / "run.jsonl"

    def of(content):
        path.write_bytes(content)
        return scan(path, partial=True).found

    return of
