"""Runs a command, sends it a signal while it has a temporary file in a folder, and prints its exit status.

Usage: interrupt.py SIGNAL FOLDER COMMAND...
"""

import os
import signal
import subprocess
import sys

name, folder, *command = sys.argv[1:]
# A shell starts its background jobs to ignore SIGINT.
signal.signal(signal.SIGINT, signal.SIG_DFL)
child = subprocess.Popen(command)
while child.poll() is None and not any(file.startswith((".tmp", "partial-")) for file in os.listdir(folder)):
    pass
child.send_signal(signal.Signals[name])
print(child.wait())
