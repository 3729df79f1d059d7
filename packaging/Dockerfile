# ./dev package && docker build --tag cubekiln build/package
FROM debian:12-slim

RUN --mount=target=/packages \
    apt-get update \
    && apt-get install --yes --no-install-recommends /packages/cubekiln_@VERSION@_amd64.deb \
    && rm -rf /var/lib/apt/lists/*

USER cubekiln
WORKDIR /var/lib/cubekiln
VOLUME /var/lib/cubekiln
EXPOSE 2383

# A container's loopback cannot be published, so `docker run` must add --behind-proxy or a certificate.
ENTRYPOINT ["cubekiln", "serve", "--config", "/etc/cubekiln/cubekiln.toml", "--listen", "0.0.0.0:2383"]
