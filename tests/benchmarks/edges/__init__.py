"""Call edges against jedi and the TypeScript compiler: `python -m tests.benchmarks.edges REPO...`."""
