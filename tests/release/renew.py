"""Renews the snapshot of the public interface, and this release's sample of stored data: python -m tests.release.renew"""

import argparse
import json
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.harness.model import ScriptedModel
from tests.harness.stack import Stack
from tests.release.sample import write_sample
from tests.release.surface import SNAPSHOT, breaks, surface_of


def write_surface(folder, model):
    with Stack(folder, model.url) as stack:
        surface = surface_of(stack)
    for change in breaks(json.loads(SNAPSHOT.read_text()) if SNAPSHOT.exists() else {}, surface):
        print(f"Breaking: {change}")
    SNAPSHOT.write_text(json.dumps(surface, indent=1) + "\n")
    return SNAPSHOT


if __name__ == "__main__":
    writers = {"surface": write_surface, "stored": write_sample}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", choices=writers)
    only = parser.parse_args().only
    for name in [only] if only else writers:
        with TemporaryDirectory() as folder, closing(ScriptedModel()) as model:
            print(f"Wrote {writers[name](Path(folder), model)}")
