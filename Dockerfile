# Targets: the default, which keeps its models in a volume; cuda; torch; baked; tests. See docs/deployment.md.
ARG BASE=python:3.13-slim-bookworm
ARG BAKE=cpu

# The dependencies have their own layer, which a change of the code leaves as it is.
FROM ${BASE} AS dependencies
WORKDIR /opt/earmark
ENV PATH=/opt/earmark/.venv/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_CONSTRAINT=/opt/earmark/constraints.txt
COPY pyproject.toml constraints.txt ./
RUN python3 -m venv .venv \
 && python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > requirements.txt \
 && pip install --requirement requirements.txt \
 && useradd --uid 10001 --user-group --create-home earmark \
 && install -d -o earmark -g earmark /models /library /work

FROM dependencies AS cpu
COPY README.md LICENSE ./
COPY shared shared
COPY services services
COPY samples samples
RUN pip install --no-deps .
ENV HF_HOME=/models/hub EARMARK_CACHE=/models/earmark NUMBA_CACHE_DIR=/models/numba EARMARK_HOME=/library
USER 10001:10001
WORKDIR /work
ENTRYPOINT ["earmark"]

# Recognition on a GPU. CTranslate2 looks for cuBLAS 12 on the system's library path.
FROM cpu AS cuda
USER 0
RUN pip install nvidia-cublas-cu12 \
 && echo /opt/earmark/.venv/lib/python3.*/site-packages/nvidia/cublas/lib > /etc/ld.so.conf.d/cublas.conf \
 && ldconfig
USER 10001:10001

# The same, and any embedding model through sentence-transformers.
FROM cuda AS torch
USER 0
RUN pip install '/opt/earmark[torch]'
USER 10001:10001

# One of the three above, named by BAKE, with its models inside. It never calls the model hub.
FROM ${BAKE} AS baked
ARG EARMARK_ASR_MODEL
ARG EARMARK_EMBEDDING_MODEL
ENV EARMARK_ASR_MODEL=$EARMARK_ASR_MODEL EARMARK_EMBEDDING_MODEL=$EARMARK_EMBEDDING_MODEL
RUN earmark models pull
ENV HF_HUB_OFFLINE=1

# The test suite, which uses the cluster that its environment names.
FROM cpu AS tests
USER 0
WORKDIR /opt/earmark
RUN apt-get update \
 && apt-get install -y --no-install-recommends chromium espeak-ng \
 && rm -rf /var/lib/apt/lists/* \
 && pip install '.[dev]'
COPY . .
USER 10001:10001
ENTRYPOINT ["pytest", "-p", "no:cacheprovider"]

FROM cpu
VOLUME /models /library
