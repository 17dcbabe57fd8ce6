# Build from the repository's root: docker build -f docs/docker/Dockerfile -t threadcast .
ARG BASE=docker.io/library/node:24-bookworm-slim

FROM ${BASE} AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json codegen.ts vite.commands.config.ts README.md CHANGELOG.md LICENSE ./
COPY schema schema
COPY sql sql
COPY src src
# The build generates the types of every GraphQL operation, the tests' included.
COPY test test
RUN npm pack --pack-destination /tmp \
  && npm install --global --prefix /opt/threadcast --ignore-scripts --no-audit --no-fund /tmp/threadcast-*.tgz

FROM ${BASE}
COPY --from=build /opt/threadcast /opt/threadcast
ENV PATH=/opt/threadcast/bin:$PATH NODE_ENV=production HOST=0.0.0.0 PORT=4000
USER 1000:1000
EXPOSE 4000
HEALTHCHECK --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["threadcast"]
CMD ["serve"]
