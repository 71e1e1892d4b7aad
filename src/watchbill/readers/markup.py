"""What scaffolds mark up in plain text: the project's folder, and the commands of a model that calls no tools."""

from watchbill.patterns import regex

UPLOADED = regex(r"<uploaded_files>\s*(/[^\n<]*)")


def cut_out(text: str, opening: str, closing: str) -> tuple[str, list[str]]:
    """The text without its marked blocks, and what the blocks held. A block that never ends stays in the text."""
    outside, blocks, position = [], [], 0
    while (start := text.find(opening, position)) >= 0 and (end := text.find(closing, start + len(opening))) >= 0:
        outside.append(text[position:start])
        blocks.append(text[start + len(opening) : end])
        position = end + len(closing)
    return "".join([*outside, text[position:]]), blocks
