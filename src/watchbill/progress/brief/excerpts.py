from watchbill.redaction import mask


def excerpt(text: str, limit: int) -> str:
    """One line. It is masked before it is cut, since half of a secret may not look like one."""
    text = " ".join(mask(text[: 20 * limit]).split())
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
