"""Types lines into an interactive shell on a terminal: type-into-shell.py KEYS_AS_JSON COMMAND...

The shell's prompt must be READY>. Each entry of KEYS must run a command that prints RAN!.
"""
import json, os, pty, select, signal, sys, time

pid, terminal = pty.fork()
if pid == 0:
    os.execvp(sys.argv[2], sys.argv[2:])

screen = b""


def read_until(is_done):
    global screen
    deadline = time.time() + 45
    while not is_done():
        if time.time() > deadline:
            raise TimeoutError(screen.decode(errors="replace"))
        if select.select([terminal], [], [], 0.02)[0]:
            output = os.read(terminal, 65536)
            screen += output
            # Newer releases of fish ask what kind of terminal this is, and wait for the answer.
            if b"\x1b[0c" in output:
                os.write(terminal, b"\x1b[?62c")


try:
    for number, keys in enumerate(json.loads(sys.argv[1]), 1):
        read_until(lambda: b"READY>" in screen.split(b"RAN!")[-1])
        os.write(terminal, keys.encode())
        read_until(lambda: screen.count(b"RAN!") == number)
finally:
    os.kill(pid, signal.SIGKILL)
