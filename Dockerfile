# Debian rather than Alpine: Temporal's native module needs glibc.
FROM node:26-trixie-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
# Without scripts, because `postprepare` would build, and the source comes later so that this layer is cached.
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:26-trixie-slim
# Temporal's native module verifies TLS against the system's certificates, which the slim image lacks.
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN ln -s /app/dist/cli/main.js /usr/local/bin/watchbill

USER node
# A container has its own address, so a server and a worker can answer one health check on one port.
ENV NODE_ENV=production WATCHBILL_HOST=0.0.0.0 WATCHBILL_PORT=7420 WATCHBILL_WORKER_PORT=7420
EXPOSE 7420
HEALTHCHECK --interval=5s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.WATCHBILL_PORT}/readyz`).then((r) => process.exit(r.ok ? 0 : 1))"]
CMD ["watchbill", "server"]
