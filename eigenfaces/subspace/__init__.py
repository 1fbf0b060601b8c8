"""The mathematics: NumPy only, on matrices with one sample per column."""
