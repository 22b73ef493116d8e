name: mlfound
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - click>=8.2
  - ipykernel>=6.29
  - ipython>=8.24
  - ipywidgets>=8.1
  - joblib>=1.4
  - jupyter_client>=8.6
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - nbclient>=0.10
  - nbformat>=5.10
  - numpy>=2.0
  - pandas>=2.2
  - papermill>=2.6
  - psutil>=5.9
  - scikit-learn>=1.6
  - scipy>=1.14
  - tqdm>=4.66
  - pip
  - pip:
      - --editable .
