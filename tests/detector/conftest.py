import pytest

from anthill.detector.files import fingerprint_of_file


@pytest.fixture(scope="session")
def detect(tmp_path_factory):
    """The fingerprint of a file with this content."""
    path = tmp_path_factory.mktemp("logs") / "run.jsonl"

    def of(content):
        path.write_bytes(content)
        return fingerprint_of_file(path)

    return of
