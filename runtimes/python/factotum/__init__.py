"""What makes CPython in WebAssembly behave as scripts expect."""
