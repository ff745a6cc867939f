# docs/deployment.md explains these. values.schema.json refuses any other key.

fullnameOverride: ""

# A service's image is REGISTRY/REPOSITORY/SERVICE:TAG, as `make images` names it. None is published.
image:
  registry: localhost
  repository: worldview
  tag: ""  # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []  # names

# Your own PostgreSQL: a Secret that holds postgresql://user:password@host/database. Turn `postgresql` off.
database:
  existingSecret: ""
  key: url

# One PostgreSQL pod, for a trial. It has no replica, backup or TLS.
postgresql:
  enabled: true
  image: postgres:17
  existingSecret: ""  # with the key `password`; otherwise `helm install` generates one
  storage: 8Gi
  storageClass: ""
  user: 999  # the image's `postgres`; null where the cluster assigns ids
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}

auth:
  # With the keys admin-token, operator-token, scrape-token and grpc-token; otherwise `helm install` generates them.
  # Argo CD and `helm template` need this, and postgresql.existingSecret for the bundled database.
  existingSecret: ""
  team: default  # of the first admin, of the operator, and of credentials that list no teams

# Mutual TLS between the services: a Secret with ca.crt, tls.crt and tls.key, and the name that it bears.
grpcTls:
  existingSecret: ""
  name: ""

# Keys for models, by the name that an endpoint's `credential` gives. Only generation gets them.
# With no `teams`, a key is for auth.team alone. ["*"] is every team.
#   support: {existingSecret: llm, key: api-key, origins: [https://llm.example.com], teams: [support]}
credentials: {}

# For model calls and webhooks, which generation alone sends.
outbound:
  allow: []  # hosts, *.domains and networks; empty for anywhere
  proxy: ""
  proxySecret: {name: "", key: url}  # in its place, for a URL with a password
  caConfigMap: {name: "", key: ca.crt}

# WORLDVIEW_* settings, without the prefix, such as ANSWERS_DAYS: 30 or OIDC_ISSUER.
settings: {}

# What each service has, unless its entry under `services` says otherwise. Maps merge, and lists replace.
defaults:
  replicas: 1
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 6, cpuPercent: 70}
  disruptionBudget: {enabled: true, maxUnavailable: 1}
  resources:
    requests: {cpu: 100m, memory: 192Mi}
    limits: {memory: 1Gi}
  user: 10001  # the images'; null where the cluster assigns ids
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""

services:
  gateway:
    resources:
      limits: {memory: 2Gi}
  worker:
    resources:
      limits: {memory: 2Gi}
  generation: {}
  extractor:
    resources:
      requests: {cpu: 250m, memory: 512Mi}
      limits: {memory: 2Gi}
  sentiment:
    resources:
      requests: {cpu: 250m, memory: 896Mi}
      limits: {memory: 2Gi}
  calculator: {}
  orchestrator: {}
  operator: {}  # always one replica

migration:
  waitSeconds: 600  # for the database to answer; the services wait as long for the schema, then try again

gatewayService:
  type: ClusterIP
  port: 8000
  annotations: {}

ingress:
  enabled: false
  host: ""
  className: ""
  tlsSecret: ""
  annotations: {}

networkPolicy:
  enabled: true
  gatewayFrom: []  # peers that may call the API, beside the operator and the scrapers; empty for all
  scrapersFrom:  # peers that may read the metrics ports, which show counts without a token
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  # Egress rules of the pods that leave the release: generation, for models and webhooks; the operator, for the
  # API server; the gateway, with settings.OIDC_ISSUER; and those that open a database of your own.
  outside: [{}]
  extraEgress: []  # of every service, such as to a collector of traces

operator:
  enabled: true

monitoring:
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  # A PrometheusRule with files/alerts.yaml. docs/reference/runbooks.md explains each alert.
  rules:
    enabled: false
    labels: {}  # of the resource, for your Prometheus's ruleSelector
    alertLabels: {}  # added to every alert, for routing
    disabled: []  # names of alerts
    runbookUrl: ""  # where your people can read docs/reference/runbooks.md
    selector: ""  # label matchers for this release's series; by default, its namespace and the ServiceMonitor's jobs
  # A ConfigMap with files/dashboard.json, for Grafana's sidecar.
  dashboard:
    enabled: false
    namespace: ""  # the release's
    labels: {grafana_dashboard: "1"}
    annotations: {}
