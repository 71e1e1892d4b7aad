"""An error, in words for a person."""


def crash_of(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error)[:200]}"


def reason_of(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
