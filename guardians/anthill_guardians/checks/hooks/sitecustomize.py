"""Every Python of a check imports this at start-up, however old it is. It hands over to the project's own."""

import os
import sys

if sys.version_info >= (3, 7):  # noqa: UP036
    __import__("anthill_startup").start()

sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]  # noqa: PTH120
_this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as error:
    if not str(error).strip("'").endswith("sitecustomize"):
        raise
finally:
    sys.modules.setdefault("sitecustomize", _this)
