"""Face recognition with dual PCA: offline, on a CPU, honest about strangers.

>>> model = eigenfaces.train("datasets/orl")
>>> model.recognize("datasets/orl/s7/1.pgm")[0].name
's7'

`__init__.pyi` lists the names. Each is imported on first use, so the command line starts at once.
"""

import lazy_loader

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
