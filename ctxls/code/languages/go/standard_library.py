"""Describes the types of Go's standard library, and a few others, that projects commonly embed or hold."""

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
# No function of these packages has an interface as its only result.
CONCRETE_RESULTS = frozenset({"bufio", "bytes", "regexp", "strconv", "strings", "time"})
_CONCRETE_PACKAGES = CONCRETE_RESULTS | {"math/big", "net/netip", "net/url", "sync", "sync/atomic"}
_CONCRETE_TYPES = frozenset(
    "io/fs.FileMode net.IP net/http.Header net/http.ServeMux os.File os.FileMode reflect.Value testing.B testing.T "
    "github.com/google/uuid.UUID github.com/stretchr/testify/mock.Mock github.com/stretchr/testify/suite.Suite "
    "gorm.io/gorm.Model k8s.io/apimachinery/pkg/apis/meta/v1.ObjectMeta "
    "k8s.io/apimachinery/pkg/apis/meta/v1.TypeMeta".split()
)


def interface_methods(full_name: str) -> list[MethodSignature]:
    """Return the methods of a standard interface such as `io.Reader`, or nothing if it is not a known one."""
    return [MethodSignature(name, *_METHODS[name]) for name in _INTERFACES.get(full_name, "").split()]


def is_concrete(full_name: str) -> bool:
    """Say whether a library's type, such as `bytes.Buffer`, is known not to be an interface."""
    if full_name in _INTERFACES:
        return False
    return full_name in _CONCRETE_TYPES or full_name.rpartition(".")[0] in _CONCRETE_PACKAGES
