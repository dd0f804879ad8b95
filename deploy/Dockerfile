# Two images on Debian 13, built from the root of the tree: `server` (the default) and `proxy`.
ARG BASE=debian:trixie-slim

FROM $BASE AS base
RUN echo pqbatch:x:10001: >>/etc/group \
 && echo pqbatch:x:10001:10001::/nonexistent:/usr/sbin/nologin >>/etc/passwd \
 && install -d -o 10001 -g 10001 -m 0700 /keys /run/pqbatch


FROM base AS proxy
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends haproxy \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt
COPY deploy/haproxy /etc/pqbatch/haproxy
# COPY keeps the modes that the clone's umask gave.
RUN chmod -R u=rwX,go=rX /etc/pqbatch
USER 10001:10001
# HAProxy's soft stop, which lets calls finish.
STOPSIGNAL SIGUSR1
ENTRYPOINT ["haproxy", "-W", "-db", "-f", "/etc/pqbatch/haproxy/common.cfg"]


FROM base AS build
WORKDIR /src
COPY tools/dev/packages.sh tools/dev/
RUN bash -c 'source tools/dev/packages.sh && need_build_packages'
COPY . .
RUN --mount=type=cache,target=/var/cache/pqbatch \
    bazel --batch build --keep_going --disk_cache=/var/cache/pqbatch //:pqbatch \
 && install -D --strip bazel-bin/pqbatch /out/pqbatch
# The packages of the libraries that the binary names, so that no list has to be kept by hand.
RUN objdump -p /out/pqbatch | awk '$1 == "NEEDED" { print "*/" $2 }' >/out/libraries \
 && xargs dpkg-query --search </out/libraries >/out/owners \
 && grep -v '^diversion' /out/owners | cut -d: -f1 | sort -u >/out/packages


FROM base AS server
RUN --mount=type=bind,from=build,source=/out,target=/mnt \
    apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs apt-get install -y --no-install-recommends </mnt/packages \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt
COPY --from=build /out/pqbatch /usr/local/bin/pqbatch
USER 10001:10001
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["pqbatch", "health"]
ENTRYPOINT ["pqbatch"]
CMD ["serve", "--key_dir", "/keys"]
