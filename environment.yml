# From this folder: conda env create -f environment.yml && conda activate eigenfaces
name: eigenfaces
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - av>=14.2
  - click>=8.2.1
  - filelock>=3.30
  - huggingface_hub>=0.34
  - jinja2>=3.1.6
  - lazy-loader>=0.4
  - lxml>=5
  - matplotlib-base>=3.9
  - natsort>=8.4
  - numpy>=1.26
  - pillow>=11.3
  - platformdirs>=4
  - py-opencv>=4.8=headless*
  - python-bidi>=0.6.6
  - rich>=13
  - scikit-image>=0.22
  - scipy>=1.15
  - threadpoolctl>=3.5
  # For the web page and the notebooks.
  - flask>=3.1
  - waitress>=3.0.1
  - notebook>=7
  - scikit-learn>=1.9
  - pip
