"""Makes lines of access logs."""

from datetime import datetime, timedelta

FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"


def hit(path, second=0, client="192.0.2.1", status=200, method="GET", agent=FIREFOX):
    time = datetime(2026, 3, 3, 10) + timedelta(seconds=second)
    request = f'"{method} {path} HTTP/1.1" {status} 512'
    return f'{client} - - [{time:%d/%b/%Y:%H:%M:%S} +0000] {request} "-" "{agent}"'


def visits(*sessions):
    """A log in which each list of paths has a visitor of its own."""
    return [
        hit(path, number + step, f"10.0.{number // 256}.{number % 256}")
        for number, paths in enumerate(sessions)
        for step, path in enumerate(paths)
    ]
