"""Commands that a model writes into its text, for scaffolds that use no tool calls."""


def cut_out(text: str, opening: str, closing: str) -> tuple[str, list[str]]:
    """The text without its marked blocks, and what the blocks held. A block that never ends stays in the text."""
    outside, blocks, position = [], [], 0
    while (start := text.find(opening, position)) >= 0 and (end := text.find(closing, start + len(opening))) >= 0:
        outside.append(text[position:start])
        blocks.append(text[start + len(opening) : end])
        position = end + len(closing)
    return "".join([*outside, text[position:]]), blocks
