"""Parse XML from strangers: no entities, and bounded size and depth."""

from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from mmposemask.errors import InputError
from mmposemask.labels.schema import read_limited

MAX_XML_BYTES = 2**28  # about 150,000 people
MAX_DEPTH = 32  # CVAT's exports go 8 deep


def load_xml(path: Path) -> Element:
    content, builder, depth = read_limited(path, MAX_XML_BYTES), TreeBuilder(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_DEPTH:
            raise InputError(f"is nested over the limit of {MAX_DEPTH} levels; export it again")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_entity(name: str, *_: object) -> None:
        raise InputError(f"declares the XML entity {name!r}, as no export does; remove the DOCTYPE")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(content, True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two: its encoding
        raise InputError(f"is not whole, valid XML ({error}); export it again") from None
    return builder.close()
