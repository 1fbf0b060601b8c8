"""Speed and memory, each measured side by side with a peer. `scripts/benchmark.py` runs them."""
