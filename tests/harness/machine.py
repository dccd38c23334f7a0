"""Python programs that a job runs to learn what kind of machine it has."""

NORMAL_MACHINE = """
import getpass, multiprocessing, os, pty, pwd, signal, socket, subprocess, tempfile, time

with tempfile.TemporaryDirectory() as folder:
    with open(script := f"{folder}/script", "w") as file:
        file.write("#!/bin/sh\\nexit 7")
    os.chmod(script, 0o750)
    assert os.stat(script).st_mode & 0o777 == 0o750 and subprocess.call(script) == 7
for address, family in ((("localhost", 0), socket.AF_INET), ("own.sock", socket.AF_UNIX)):
    with socket.create_server(address, family=family) as server, socket.socket(family) as client:
        client.connect(server.getsockname())
assert os.getpid() in map(int, filter(str.isdigit, os.listdir("/proc"))) and os.listdir("/proc/self/fd")
assert getpass.getuser() == os.environ["USER"] == pwd.getpwuid(os.getuid()).pw_name
assert os.environ["TERM"] and os.access(os.environ["SHELL"], os.X_OK)

child, terminal = pty.fork()
if not child:
    os._exit(os.write(os.open("/dev/tty", os.O_WRONLY), b"tty"))
assert os.read(terminal, 3) == b"tty"

group = subprocess.Popen("sleep 600 & echo $!; wait", shell=True, start_new_session=True, stdout=subprocess.PIPE)
orphan = int(group.stdout.readline())
os.killpg(group.pid, signal.SIGKILL)
assert group.wait() == -signal.SIGKILL
while os.path.exists(f"/proc/{orphan}"):
    time.sleep(0.01)

tempfile.tempdir = "/dev/shm"  # a short path for their sockets
context = multiprocessing.get_context("forkserver")
with context.Pool(1) as pool, context.Manager() as manager:
    assert pool.apply(len, [manager.list("ab")]) == 2
print("normal")
"""

NEIGHBOUR = """
import os, socket, tempfile, time

with socket.create_server(("127.0.0.1", 3456)) as server:
    for folder in (tempfile.gettempdir(), "/dev/shm", "."):
        open(f"{folder}/listening", "x").close()
    while os.path.exists("listening"):
        time.sleep(0.02)
    socket.create_connection(("127.0.0.1", 3456))
    server.accept()
print("alone")
"""
