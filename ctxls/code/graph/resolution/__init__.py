"""Works out which definition each use means, across files. It reads a `FactSource` and knows nothing of storage."""
