"""Without bubblewrap, the parent of a job. It adopts the job's orphans, and makes the calls that Landlock cannot judge.

Landlock lets `chmod` through for any file that the user owns. Its first versions do the same with `truncate`, and
forbid every move between folders. So seccomp hands those calls to this process, which makes them if their files are
the job's to write. It acts only on descriptors that it has checked, so changing a path meanwhile gains nothing.

The launcher imports it by its file's name, and it too imports next to nothing.
"""

import _thread
import ctypes
import errno
import os
import struct

_RECEIVE, _SEND = 0xC0502100, 0xC0182101  # ioctls on seccomp's listener
_SET_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 8, 32
_PR_SET_CHILD_SUBREAPER = 36
_AT_FDCWD, _AT_SYMLINK_FOLLOW, _AT_EMPTY_PATH = -100, 0x400, 0x1000
_PATH_MAX = 4096
_libc = ctypes.CDLL(None, use_errno=True)


def _checked(result: int) -> int:
    if result == -1:
        raise OSError(ctypes.get_errno(), "")
    return result


class _Call:
    """One call of one thread of the job."""

    def __init__(self, thread: int, writable: tuple[bytes, ...]) -> None:
        self._proc = b"/proc/%d/" % thread
        self._writable = writable
        self._opened: list[int] = []

    def make(self, name: str, a: int, b: int, c: int, d: int, e: int) -> None:
        try:
            match name:
                case "chmod":
                    os.chmod(self._own(self._path(_AT_FDCWD, a), errno.EROFS), b & 0o7777)
                case "fchmod":
                    os.chmod(self._own(self._descriptor(a), errno.EROFS), b & 0o7777)
                case "fchmodat":
                    os.chmod(self._own(self._path(a, b), errno.EROFS), c & 0o7777)
                case "truncate":
                    os.truncate(self._own(self._path(_AT_FDCWD, a), errno.EACCES), ctypes.c_long(b).value)
                case "rename":
                    self._rename(self._path(_AT_FDCWD, a), self._path(_AT_FDCWD, b), 0)
                case "renameat" | "renameat2":
                    self._rename(self._path(a, b), self._path(c, d), e if name == "renameat2" else 0)
                case "link":
                    self._link(self._path(_AT_FDCWD, a), self._path(_AT_FDCWD, b), 0)
                case "linkat":
                    is_descriptor = e & _AT_EMPTY_PATH and not self._text(b)
                    self._link(self._descriptor(a) if is_descriptor else self._path(a, b), self._path(c, d), e)
        finally:
            for descriptor in self._opened:
                os.close(descriptor)

    def _rename(self, old: bytes, new: bytes, flags: int) -> None:
        _checked(_libc.renameat2(_AT_FDCWD, self._entry(old), _AT_FDCWD, self._entry(new), ctypes.c_uint(flags)))

    def _link(self, old: bytes, new: bytes, flags: int) -> None:
        source = self._own(old, errno.EXDEV, 0 if flags & (_AT_SYMLINK_FOLLOW | _AT_EMPTY_PATH) else os.O_NOFOLLOW)
        _checked(_libc.linkat(_AT_FDCWD, source, _AT_FDCWD, self._entry(new), _AT_SYMLINK_FOLLOW))

    def _entry(self, path: bytes) -> bytes:
        """The last name of `path`, in its checked folder."""
        folder = path.rstrip(b"/").rpartition(b"/")[0]
        return self._own(folder + b"/", errno.EACCES) + path[len(folder) :]

    def _own(self, path: bytes, refusal: int, flags: int = 0) -> bytes:
        """A path that can only ever mean the file that `path` means now, which is the job's own."""
        self._opened.append(os.open(path, os.O_PATH | flags))
        place = os.readlink(pinned := b"/proc/self/fd/%d" % self._opened[-1])
        if place.startswith(b"/") and not (place + b"/").startswith((*self._writable, b"/memfd:")):
            raise OSError(refusal, "")
        return pinned

    def _descriptor(self, number: int) -> bytes:
        number = ctypes.c_int(number).value
        path = self._proc + (b"cwd" if number == _AT_FDCWD else b"fd/%d" % number)
        if not os.path.lexists(path):
            raise OSError(errno.EBADF, "")
        return path

    def _path(self, folder: int, address: int) -> bytes:
        if not (path := self._text(address)):
            raise OSError(errno.ENOENT, "")
        for prefix, meant in ((b"/proc/self/", b""), (b"/proc/thread-self/", b""), (b"/dev/fd/", b"fd/")):
            if path.startswith(prefix):
                return self._proc + meant + path.removeprefix(prefix)
        return path if path.startswith(b"/") else self._descriptor(folder) + b"/" + path

    def _text(self, address: int) -> bytes:
        self._opened.append(os.open(self._proc + b"mem", os.O_RDONLY))
        text, end, _ = os.pread(self._opened[-1], _PATH_MAX, address).partition(b"\0")
        if not end:
            raise OSError(errno.ENAMETOOLONG, "")
        return text


def _answer(listeners: list[int], ready: _thread.LockType, names: dict[int, str], writable: tuple[bytes, ...]) -> None:
    ready.acquire()
    while listeners:
        request = ctypes.create_string_buffer(80)
        if _libc.ioctl(listeners[0], ctypes.c_ulong(_RECEIVE), request) == -1:
            continue  # the caller was interrupted
        cookie, thread, _, number, _, _, *arguments = struct.unpack("QIIiIQ6Q", request.raw)
        code = 0
        try:
            _Call(thread, writable).make(names[number], *arguments[:5])
        except OSError as error:
            code = error.errno or errno.EIO
        except OverflowError:
            code = errno.EFAULT
        _libc.ioctl(listeners[0], ctypes.c_ulong(_SEND), struct.pack("QqiI", cookie, 0, -code, 0))


def fork(seccomp_call: int, program: bytes, names: dict[int, str], writable: list[str]) -> bool:
    """Returns only in the child. False if its calls cannot be handed over: a process can have only one listener."""
    listeners: list[int] = []
    (ready := _thread.allocate_lock()).acquire()
    # A filter binds only the thread that installs it, and its children. So the one that answers starts first.
    folders = tuple(os.fsencode(folder) + b"/" for folder in writable)
    _thread.start_new_thread(_answer, (listeners, ready, names, folders))
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    for flags in (_NEW_LISTENER | _WAIT_KILLABLE, _NEW_LISTENER):  # the first needs Linux 5.19
        if (listener := _libc.syscall(*map(ctypes.c_long, (seccomp_call, _SET_FILTER, flags)), header)) != -1:
            listeners.append(listener)
            break
    _libc.prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_long, (1, 0, 0, 0)))
    if not (job := os.fork()):
        return bool(listeners)  # the listener closes at exec
    ready.release()
    _libc.signal(2, ctypes.c_long(1))  # a job may send INT or TERM to its whole group, and carry on
    _libc.signal(15, ctypes.c_long(1))
    while (ended := os.wait())[0] != job:
        pass
    code = os.waitstatus_to_exitcode(ended[1])
    os._exit(code if code >= 0 else 128 - code)
