# The image of a Ray node that hunts. Build it from the root of the repository:
#
#     docker build -f deploy/Dockerfile -t tensorhunt .
#     docker build -f deploy/Dockerfile -t tensorhunt:cuda --build-arg MORE='jax[cuda13]' .
FROM python:3.11-slim-bookworm

# Inductor and Triton need a C++ compiler, gdb gives a crash its stack, and KubeRay's probes use wget.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends g++ gdb wget \
    && rm -rf /var/lib/apt/lists/*

ARG MORE=""
COPY . /opt/tensorhunt
RUN pip install --no-cache-dir --constraint /opt/tensorhunt/constraints.txt \
    "/opt/tensorhunt[all,postgresql,s3]" $MORE

RUN useradd --create-home --uid 1000 hunter
USER 1000
WORKDIR /home/hunter
RUN tensorhunt init configs
ENV RAY_USAGE_STATS_ENABLED=0
