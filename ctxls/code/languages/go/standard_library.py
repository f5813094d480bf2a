"""Describes the types of Go's standard library that projects commonly embed or hold."""

from ctxls.code.languages.facts import MethodSignature

_BYTES_IN = (("[]byte",), ("int", "error"))
_METHODS = {
    "Close": ((), ("error",)),
    "Error": ((), ("string",)),
    "Len": ((), ("int",)),
    "Less": (("int", "int"), ("bool",)),
    "Lock": ((), ()),
    "Read": _BYTES_IN,
    "ReadAt": (("[]byte", "int64"), ("int", "error")),
    "ReadByte": ((), ("byte", "error")),
    "ReadFrom": (("Reader",), ("int64", "error")),
    "Seek": (("int64", "int"), ("int64", "error")),
    "ServeHTTP": (("ResponseWriter", "*Request"), ()),
    "String": ((), ("string",)),
    "Swap": (("int", "int"), ()),
    "Unlock": ((), ()),
    "Write": _BYTES_IN,
    "WriteAt": (("[]byte", "int64"), ("int", "error")),
    "WriteTo": (("Writer",), ("int64", "error")),
}
_INTERFACES = {
    "error": "Error",
    "fmt.Stringer": "String",
    "io.ByteReader": "ReadByte",
    "io.Closer": "Close",
    "io.ReadCloser": "Read Close",
    "io.ReadSeekCloser": "Read Seek Close",
    "io.ReadSeeker": "Read Seek",
    "io.ReadWriteCloser": "Read Write Close",
    "io.ReadWriteSeeker": "Read Write Seek",
    "io.ReadWriter": "Read Write",
    "io.Reader": "Read",
    "io.ReaderAt": "ReadAt",
    "io.ReaderFrom": "ReadFrom",
    "io.Seeker": "Seek",
    "io.WriteCloser": "Write Close",
    "io.WriteSeeker": "Write Seek",
    "io.Writer": "Write",
    "io.WriterAt": "WriteAt",
    "io.WriterTo": "WriteTo",
    "net/http.Handler": "ServeHTTP",
    "sort.Interface": "Len Less Swap",
    "sync.Locker": "Lock Unlock",
}


def interface_methods(full_name: str) -> list[MethodSignature]:
    """Return the methods of a standard interface such as `io.Reader`, or nothing if it is not a known one."""
    return [MethodSignature(name, *_METHODS[name]) for name in _INTERFACES.get(full_name, "").split()]
