# repo2docker's own environments stop short of Python 3.15.
FROM python:3.15-slim

ARG NB_USER=learner
ARG NB_UID=1000
ENV USER=${NB_USER} HOME=/home/${NB_USER}
RUN useradd --create-home --uid ${NB_UID} ${NB_USER}

WORKDIR ${HOME}
COPY --chown=${NB_UID} . ${HOME}
RUN python -m pip install --no-cache-dir -c constraints.txt ".[lessons]" notebook

USER ${NB_USER}

# A reopened lesson shows its widgets only if it is trusted and was saved with their state.
ENV JUPYTER_CONFIG_PATH=${HOME}/binder/jupyter
RUN jupyter trust notebooks/*.ipynb notebooks/guides/*.ipynb
