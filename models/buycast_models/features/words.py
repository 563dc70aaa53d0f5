def counted(number: float, noun: str) -> str:
    """
    >>> counted(1.2, "event"), counted(1200, "event")
    ('1 event', '1,200 events')
    """
    return f"{round(number):,} {noun}{'' if round(number) == 1 else 's'}"
