"""Prints a file with each `<<text>>` written COUNT times, with a number for `$i` and the next one for `$j`.

Usage: repeat.py COUNT FILE

Elsewhere, `$n` is COUNT.
"""

import re
import sys
from pathlib import Path

count, template = int(sys.argv[1]), Path(sys.argv[2]).read_text()


def copies(match: re.Match[str]) -> str:
    return "".join(match[1].replace("$i", str(at)).replace("$j", str(at + 1)) for at in range(count))


print(re.sub("<<(.*?)>>(?!>)", copies, template, flags=re.DOTALL).replace("$n", str(count)))
