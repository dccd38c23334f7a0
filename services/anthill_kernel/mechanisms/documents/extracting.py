"""Extracts the text and passages from an uploaded file, or raises an error that says why it cannot."""

import codecs
import io
from itertools import islice
from typing import Any

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.contracts.kernel.documents import MAX_CHARACTERS, MAX_PAGES, MAX_PASSAGES, DocumentKind
from anthill.source.languages import grammar_of
from anthill_kernel.mechanisms.documents.splitting import PAGE_END, Span, split

MAX_STREAM_BYTES = 8 * 2**20
"""What one page or font of a PDF may expand to. Pictures are not unpacked."""
_ENCODINGS = {  # the longer marks first, since one of them begins with a shorter one
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class Extract(Wire):
    """The body that `document.added` names."""

    text: str
    spans: list[Span]


def kind_of(filename: str) -> DocumentKind:
    if (name := filename.lower()).endswith(".pdf"):
        return "pdf"
    if name.endswith((".md", ".markdown", ".mdx")):
        return "markdown"
    return "code" if grammar_of(name) else "text"


def extract(filename: str, kind: DocumentKind, content: bytes) -> Extract:
    text = _pdf_text(filename, content) if kind == "pdf" else _with_lf(_decoded(filename, content))
    _require_short(filename, len(text))
    try:
        spans = list(islice(split(text, kind, filename), MAX_PASSAGES + 1))
    except RecursionError:
        raise unreadable(f"{filename} is nested too deeply to be split. Upload it as a .txt file.") from None
    if not spans:
        scanned = " It may be a scan: run it through OCR first." * (kind == "pdf")
        raise unreadable(f"{filename} has no text.{scanned}")
    if len(spans) > MAX_PASSAGES:
        raise too_large(f"{filename} has more than {MAX_PASSAGES:,} passages.")
    return Extract(text=text, spans=spans)


def unreadable(cause: str) -> AnthillError:
    return AnthillError(cause, "DOCUMENT_UNREADABLE", 422)


def too_large(cause: str) -> AnthillError:
    return AnthillError(f"{cause} Upload the part that matters.", "TOO_LARGE", 413)


def _require_short(filename: str, characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise too_large(f"{filename} has more than {MAX_CHARACTERS:,} characters.")


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decoded(filename: str, content: bytes) -> str:
    encoding = next((name for mark, name in _ENCODINGS.items() if content.startswith(mark)), "utf-8")
    fix = "Save it as UTF-8 text, or as a PDF."
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise unreadable(f"{filename} is not {encoding.upper()} text, in line {line}. {fix}") from None
    if "\0" in text:
        raise unreadable(f"{filename} is binary, or is UTF-16 with no byte-order mark. {fix}")
    return text.removeprefix("\ufeff")


def _pdf_text(filename: str, content: bytes) -> str:
    import pypdf
    from pypdf import errors

    packings = ("zlib", "lzw", "run_length", "brotli", "array_based_stream")
    limits: dict[str, Any] = {f"{packing}_maximum_output_length": MAX_STREAM_BYTES for packing in packings}
    text = ""
    try:
        with pypdf.apply_configuration(**limits):
            pages = pypdf.PdfReader(io.BytesIO(content)).pages
            if len(pages) > MAX_PAGES:
                raise too_large(f"{filename} has {len(pages):,} pages, and the limit is {MAX_PAGES}.")
            for page in pages:
                text += _with_lf(page.extract_text()).replace(PAGE_END, "\n").replace("\0", "") + PAGE_END
                _require_short(filename, len(text))
    except (AnthillError, MemoryError):
        raise
    except errors.FileNotDecryptedError:
        raise unreadable(f"{filename} is encrypted. Save a copy with no password.") from None
    except errors.LimitReachedError as error:
        limit = f"a page may unpack to {MAX_STREAM_BYTES // 2**20} MiB"
        raise too_large(f"{filename} expands too far: {limit} ({str(error)[:200]})") from None
    except Exception as error:  # pypdf says that a broken file may raise anything
        raise unreadable(f"{filename} is damaged, or is not a PDF: {str(error)[:200] or repr(error)}.") from None
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # a font may give lone surrogates
