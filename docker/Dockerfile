# A target for each service, and `all`. Build from the repository's root: `make images` does.

# Any image with Python 3.11 or later, its venv module, glibc and the usual certificate authorities.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS wheel
# For a build behind a mirror or a private authority. None of these reaches an image.
ARG PIP_INDEX_URL PIP_CERT PIP_DEFAULT_TIMEOUT
COPY docker/build.lock /source/
RUN python3 -m venv /opt/build \
 && /opt/build/bin/pip install --quiet --no-cache-dir --no-deps --require-hashes --requirement /source/build.lock
COPY . /source/
RUN cd /source && /opt/build/bin/hatchling build --target wheel
ENV PIP=/opt/build/bin/pip

FROM wheel AS gateway-packages
ARG PIP_INDEX_URL PIP_CERT PIP_DEFAULT_TIMEOUT
RUN /source/docker/install gateway /opt/worldview

FROM wheel AS worker-packages
ARG PIP_INDEX_URL PIP_CERT PIP_DEFAULT_TIMEOUT
RUN /source/docker/install worker /opt/worldview

FROM wheel AS operator-packages
ARG PIP_INDEX_URL PIP_CERT PIP_DEFAULT_TIMEOUT
RUN /source/docker/install operator /opt/worldview

FROM wheel AS generation-packages
ARG PIP_INDEX_URL PIP_CERT PIP_DEFAULT_TIMEOUT
RUN /source/docker/install generation /opt/worldview

FROM wheel AS calculator-packages
ARG PIP_INDEX_URL PIP_CERT PIP_DEFAULT_TIMEOUT
RUN /source/docker/install calculator /opt/worldview

FROM wheel AS orchestrator-packages
ARG PIP_INDEX_URL PIP_CERT PIP_DEFAULT_TIMEOUT
RUN /source/docker/install orchestrator /opt/worldview

FROM wheel AS extractor-packages
ARG PIP_INDEX_URL PIP_CERT PIP_DEFAULT_TIMEOUT
RUN /source/docker/install extractor /opt/worldview

FROM wheel AS sentiment-packages
ARG PIP_INDEX_URL PIP_CERT PIP_DEFAULT_TIMEOUT
RUN /source/docker/install sentiment /opt/worldview

FROM wheel AS all-packages
ARG PIP_INDEX_URL PIP_CERT PIP_DEFAULT_TIMEOUT
RUN /source/docker/install all /opt/worldview

FROM sentiment-packages AS encoder
ARG HF_ENDPOINT HF_HUB_DISABLE_XET HF_HUB_DOWNLOAD_TIMEOUT HF_HUB_ETAG_TIMEOUT SSL_CERT_FILE
COPY docker/encoder.sha256 /source/
# The judges' heads were trained on exactly these files.
RUN /opt/worldview/bin/hf download Xenova/all-MiniLM-L6-v2 tokenizer.json onnx/model.onnx \
      --revision 751bff37182d3f1213fa05d7196b954e230abad9 --local-dir /opt/encoder \
 && cd /opt/encoder && sha256sum --check /source/encoder.sha256 && rm -r .cache && chmod -R a+rX .

FROM sentiment-packages AS multilingual
ARG HF_ENDPOINT HF_HUB_DISABLE_XET HF_HUB_DOWNLOAD_TIMEOUT HF_HUB_ETAG_TIMEOUT SSL_CERT_FILE
# With --build-arg MULTILINGUAL=no, the images are 480 MB smaller and read stance in English only.
ARG MULTILINGUAL=yes
COPY docker/multilingual.sha256 /source/
RUN mkdir /opt/multilingual && cd /opt/multilingual && { [ "$MULTILINGUAL" = no ] || { \
      /opt/worldview/bin/hf download sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 \
        tokenizer.json model.safetensors --revision e8f8c211226b894fcb81acc59f3b34ba3efd5f42 --local-dir . \
      && sha256sum --check /source/multilingual.sha256 && rm -r .cache && chmod -R a+rX .; }; }

FROM ${BASE} AS service
# libpq looks the user up. /data is for SQLite, and PostgreSQL leaves it unused.
RUN echo 'worldview:x:10001:10001::/tmp:/usr/sbin/nologin' >> /etc/passwd \
 && echo 'worldview:x:10001:' >> /etc/group \
 && install -d -o 10001 -g 10001 /data
ENV PATH=/opt/worldview/bin:/usr/local/bin:/usr/bin:/bin HOME=/tmp HF_HUB_OFFLINE=1 WORLDVIEW_DATA_DIR=/data
# A number, or Kubernetes could not tell that it is not root.
USER 10001:10001
ENTRYPOINT ["worldview"]

FROM service AS judge
COPY --from=encoder /opt/encoder /opt/encoder
ENV WORLDVIEW_ENCODER=/opt/encoder

FROM judge AS classifier
COPY --from=multilingual /opt/multilingual /opt/multilingual
ENV WORLDVIEW_MULTILINGUAL_ENCODER=/opt/multilingual

FROM service AS gateway
COPY --from=gateway-packages /opt/worldview /opt/worldview
EXPOSE 8000
CMD ["serve", "gateway", "--host", "0.0.0.0"]

FROM service AS worker
COPY --from=worker-packages /opt/worldview /opt/worldview
CMD ["serve", "worker", "--host", "0.0.0.0", "--port", "8081", "--metrics-port", "9090"]

FROM service AS operator
COPY --from=operator-packages /opt/worldview /opt/worldview
CMD ["serve", "operator", "--host", "0.0.0.0", "--port", "8081", "--metrics-port", "9090"]

FROM service AS generation
COPY --from=generation-packages /opt/worldview /opt/worldview
EXPOSE 50051
CMD ["serve", "generation", "--host", "0.0.0.0", "--port", "50051", "--metrics-port", "9090"]

FROM service AS calculator
COPY --from=calculator-packages /opt/worldview /opt/worldview
EXPOSE 50051
CMD ["serve", "calculator", "--host", "0.0.0.0", "--port", "50051", "--metrics-port", "9090"]

FROM service AS orchestrator
COPY --from=orchestrator-packages /opt/worldview /opt/worldview
EXPOSE 50051
CMD ["serve", "orchestrator", "--host", "0.0.0.0", "--port", "50051", "--metrics-port", "9090"]

FROM judge AS extractor
COPY --from=extractor-packages /opt/worldview /opt/worldview
EXPOSE 50051
CMD ["serve", "extractor", "--host", "0.0.0.0", "--port", "50051", "--metrics-port", "9090"]

FROM classifier AS sentiment
COPY --from=sentiment-packages /opt/worldview /opt/worldview
EXPOSE 50051
CMD ["serve", "sentiment", "--host", "0.0.0.0", "--port", "50051", "--metrics-port", "9090"]

# Every service in one process, and the command line.
FROM classifier AS all
COPY --from=all-packages /opt/worldview /opt/worldview
EXPOSE 8000
CMD ["serve", "--host", "0.0.0.0"]
