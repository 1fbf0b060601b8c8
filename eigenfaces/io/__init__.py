"""Files in and out.

`images`, `tables` and `arrays` read what a file holds. `matrices` makes one value of a table or an
array file, and `collections` and `pixel_data` make named photos and faces.
"""
