ARG PYTHON_IMAGE=docker.io/library/python:3.13.16-slim-trixie@sha256:70729b46c69b4f1e97c4822c1af3df53a1476cf5ddc6c087c0c10bc3a5678c2f
FROM ${PYTHON_IMAGE}

ENV PYTHONDONTWRITEBYTECODE=1 PYTHONUNBUFFERED=1 LANG=C.UTF-8 HOME=/tmp
WORKDIR /app
COPY . .
# Compose runs this as the host's user, whose umask may have made the files private.
RUN mkdir models outputs && chmod -R a+rX .
USER 65532:65532
ENTRYPOINT ["python3"]
CMD ["-m", "src.cli", "--help"]
