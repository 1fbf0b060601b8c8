# From this folder: conda env create -f environment.yml && conda activate eigenfaces
name: eigenfaces
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - click>=8.2.1
  - filelock>=3.15.4
  - matplotlib-base>=3.9
  - numpy>=1.26
  - pillow>=11.3
  - platformdirs>=4
  - py-opencv>=4.8=headless*
  - rich>=13
  - scikit-image>=0.22
  - threadpoolctl>=3.1
  # For the web page and the notebook.
  - flask>=3.1
  - waitress>=3.0.1
  - notebook>=7
  - pip
