# conda env create -f environment.yml && conda activate drivers-lib && make
name: drivers-lib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - make
  - pip
  - filelock>=3.16
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - latex2mathml>=3.77
  - lazy-loader>=0.4
  - markupsafe>=2.1
  - matplotlib-base>=3.10
  - nbconvert>=7.16.5
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2.2
  - papermill>=2.6
  - pyarrow>=18
  - pydantic>=2.10
  - python-docx>=1.1.2
  - python-pptx>=1.0
  - rich>=13.9
  - ruamel.yaml>=0.19
  - scikit-learn>=1.7
  - scipy>=1.14
  - threadpoolctl>=3.5
  - typer>=0.16
  - xlsxwriter>=3.2
  - jupyterlab>=4.3
  - voila>=0.5.8
  - pip:
      # conda-forge's may be older.
      - chardet>=7.8
      - pyreadstat>=1.3.4
      - python-calamine>=0.12
      - sqlglot>=30.7
      - -e .
