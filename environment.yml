# conda env create -f environment.yml && conda activate qsoexplore
name: qsoexplore
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - numpy
  - scipy
  - emcee
  - scikit-learn
  - pandas
  - ipywidgets
  - plotly
  - voila
  - pytest
  - pip
  - pip:
      - -e .[test]  # adds the rest, and holds the versions in pyproject.toml
