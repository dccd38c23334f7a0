# Three targets: `services`; `runner`, in which ants' code runs; and `attention`, with torch.
# BASE is any Debian 12 image.
ARG BASE=python:3.11.16-slim-bookworm

FROM ${BASE} AS system
USER root
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl git libseccomp2 \
        $(python3 -c 'import ensurepip' 2>/dev/null || echo python3-venv) \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /tmp --no-create-home anthill \
    && python3 -m venv /opt/anthill
ENV PATH=/opt/anthill/bin:$PATH LANG=C.UTF-8 PYTHONUNBUFFERED=1 ANTHILL_HOME=/var/lib/anthill
# A new volume takes its owner from the folder that it is first mounted on.
RUN install -d -o anthill -g anthill -m 700 /run/anthill/secret /run/anthill/redis \
    /var/lib/anthill /var/lib/anthill/environments /var/lib/anthill/logs /var/lib/anthill/nests /var/lib/anthill/run \
    /var/lib/anthill/keys /var/lib/anthill/setup /var/lib/anthill/trees /var/lib/llama /var/lib/prometheus /var/lib/redis \
    /var/lib/anthill/bodies /var/lib/anthill/incoming /var/lib/embeddings /var/lib/qdrant

# A stage of its own, so that libraries are fetched again only when the list of them changes.
FROM system AS requirements
COPY pyproject.toml constraints.txt /src/
RUN list() { python -c "import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)['project']$1, sep='\n')"; } \
    && list "['dependencies']" < /src/pyproject.toml > /src/requirements.txt \
    && list "['optional-dependencies']['attention']" < /src/pyproject.toml > /src/attention.txt

FROM system AS libraries
COPY --from=requirements /src/requirements.txt /src/constraints.txt /opt/anthill/
RUN pip install --no-cache-dir -c /opt/anthill/constraints.txt -r /opt/anthill/requirements.txt setuptools

# Built again only when the dashboard changes. Its Node stays out of every image.
FROM libraries AS page
COPY setup.py /src/
COPY dashboard /src/dashboard
RUN cd /src && python -c 'import setup; setup.build_page()' && rm -r dashboard/node_modules

FROM libraries AS wheel
COPY . /src
COPY --from=page /src/dashboard/anthill_dashboard/static /src/dashboard/anthill_dashboard/static
RUN pip wheel --quiet --no-cache-dir --no-index --no-deps --no-build-isolation --wheel-dir /wheel /src

FROM libraries AS services
COPY --from=wheel /wheel /wheel
COPY --chown=anthill infra/init.py infra/welcome.py /opt/anthill/
RUN pip install --quiet --no-cache-dir --no-index --no-deps /wheel/*.whl
USER 10001:10001

FROM libraries AS tools
ARG PACKAGES
COPY infra/tools.py /src/
RUN python /src/tools.py /usr/local/lib/anthill-tools $PACKAGES

FROM system AS runner
RUN apt-get update \
    && apt-get install -y --no-install-recommends g++ gcc libc6-dev make netbase pkg-config procps redis-server tzdata \
        $([ /usr/bin/python3 = "$(readlink /opt/anthill/bin/python3)" ] && echo python3-dev) \
    && rm -rf /var/lib/apt/lists/*
# Debian's packages, and the words `go` and `rust`.
ARG PACKAGES
RUN debian=$(for name in $PACKAGES; do case $name in go) ;; rust) echo cargo-web rustc-web ;; *) echo $name ;; esac; done) \
    && if [ -n "$debian" ]; then \
        apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $debian \
        && rm -rf /var/lib/apt/lists/*; fi
COPY --from=tools /usr/local/lib/anthill-tools /usr/local/lib/anthill-tools
# A program that the base image has already is the one that its user chose.
RUN for program in /usr/local/lib/anthill-tools/linked/*; do \
        command -v "${program##*/}" || cp -P "$program" /usr/local/bin/; done \
    && rm -r /var/tmp && ln -s /tmp /var/tmp \
    && usermod --shell /bin/bash anthill
# So that the operator's programs can use the paths that queen does.
RUN mkdir -p /data && ln -s /var/lib/anthill/nests/workspace /var/lib/anthill/nests/memory /data/
COPY --from=services /opt/anthill /opt/anthill
USER 10001:10001

FROM libraries AS attention
# torch for the CPU, without gigabytes of CUDA: from PyTorch's own index, or from this page of wheels.
ARG TORCH_WHEELS
COPY --from=requirements /src/attention.txt /opt/anthill/
RUN pip install --quiet --no-cache-dir --target /tmp/uv "uv==0.13.15" \
    && if [ -n "$TORCH_WHEELS" ]; then export UV_FIND_LINKS="$TORCH_WHEELS"; else export UV_TORCH_BACKEND=cpu; fi \
    && /tmp/uv/bin/uv pip install --no-cache --compile-bytecode --python /opt/anthill/bin/python \
        -c /opt/anthill/constraints.txt -r /opt/anthill/attention.txt \
    && rm -r /tmp/uv
COPY --from=wheel /wheel /wheel
RUN pip install --quiet --no-cache-dir --no-index --no-deps /wheel/*.whl
ENV HF_HOME=/var/lib/embeddings HF_HUB_DISABLE_TELEMETRY=1
USER 10001:10001
