"""Small PDFs, made on the spot."""

import io

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def _named(**entries):
    return DictionaryObject(
        {NameObject(f"/{key}"): NameObject(one) if isinstance(one, str) else one for key, one in entries.items()}
    )


def pdf(*pages, password=None, padding=0):
    """Each page is one line of text. `padding` is white space in its stream, which packs into almost nothing."""
    writer = PdfWriter()
    font = _named(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    for text in pages:
        page, stream = writer.add_blank_page(612, 792), DecodedStreamObject()
        page[NameObject("/Resources")] = _named(Font=_named(F1=font))
        stream.set_data(f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET".encode("cp1252") + b" " * padding)
        page.replace_contents(stream.flate_encode())
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(packed := io.BytesIO())
    return packed.getvalue()
