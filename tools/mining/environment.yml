name: cubekiln-mining
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - scikit-learn=1.9
  - numpy=2
  - python-duckdb=1.5.1
