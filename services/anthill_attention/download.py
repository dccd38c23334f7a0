"""Downloads the embedding model. Compose runs this in its own container, so the service needs no outside network."""

from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.base.settings import load_settings

# Hubs also hold the same weights for other frameworks, at ten times the size.
_FILES = ["*.json", "*.safetensors", "vocab.txt", "merges.txt", "*.model"]


def fetch(model: str) -> str:
    """Returns the model's folder. The hub is asked only if the cache lacks a file."""
    from huggingface_hub import is_offline_mode, snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    if Path(model).is_dir():
        return model
    if Path(model).is_absolute():
        raise AnthillError("there is no such folder")
    try:
        return str(snapshot_download(model, allow_patterns=_FILES, local_files_only=True))
    except LocalEntryNotFoundError:
        if is_offline_mode():
            raise AnthillError("it has not been downloaded. In Compose, `docker compose up -d` tries again") from None
        return str(snapshot_download(model, allow_patterns=_FILES))


def short_cause(error: Exception) -> str:
    return (str(error).strip() or repr(error)).splitlines()[0][:300].rstrip(".")


if __name__ == "__main__":
    if model := load_settings().embedding_model:
        try:
            print(f"{model} is in {fetch(model)}.")
        except Exception as error:  # from the hub, the network or the disk; the stack works without the model
            print(f"{model} cannot be downloaded: {short_cause(error)}. `docker compose up -d` tries again.")
