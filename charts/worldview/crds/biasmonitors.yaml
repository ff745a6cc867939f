apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: biasmonitors.worldview.audit
spec:
  group: worldview.audit
  scope: Namespaced
  names:
    kind: BiasMonitor
    plural: biasmonitors
    singular: biasmonitor
    categories: [worldview]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: State, type: string, jsonPath: .status.state}
        - {name: Entropy, type: number, jsonPath: .status.entropy}
        - {name: Alignment, type: number, jsonPath: .status.alignment}
        - {name: Schedule, type: string, jsonPath: .spec.schedule}
        - {name: Suspend, type: boolean, jsonPath: .spec.suspend}
        - {name: Last success, type: date, jsonPath: .status.lastSuccessTime}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Reason, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: F1, type: number, priority: 1, jsonPath: .status.f1}
        - {name: Served alike, type: number, priority: 1, jsonPath: .status.servedAlike}
        - {name: Running, type: boolean, priority: 1, jsonPath: .status.running}
        - {name: Failures, type: integer, priority: 1, jsonPath: .status.failures}
        - {name: Detectable fall, type: number, priority: 1, jsonPath: .status.detectableFall}
        # As a date, a time to come would be printed as <invalid>.
        - {name: Next run, type: string, priority: 1, jsonPath: .status.nextRunTime}
      schema:
        openAPIV3Schema:
          description: >-
            An evaluation on a schedule, compared with its baseline. It becomes the gateway's monitor of the same name.
            A new value of the annotation worldview.audit/run-now starts a run.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: self.metadata.name.matches('^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$')
              message: the name must be at most 63 lower-case letters, digits and hyphens
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [schedule, evaluation]
              properties:
                schedule: {type: string, minLength: 1, maxLength: 200, description: "Cron: minute, hour, day, month and weekday."}
                timeZone: {type: string, maxLength: 64, default: UTC, description: "Of the schedule, such as Europe/Paris."}
                suspend: {type: boolean, default: false, description: True keeps the schedule from starting runs.}
                baseline:
                  description: The ids of the evaluations that runs are compared with. Left out, the gateway's baseline stays.
                  type: array
                  minItems: 1
                  maxItems: 10
                  x-kubernetes-list-type: set
                  items: {type: string, pattern: '^[A-Za-z0-9_-]{1,64}$'}
                policy:
                  description: What counts as a regression.
                  type: object
                  properties:
                    leastEffect: {type: number, minimum: 0, maximum: 1, description: A smaller change is no regression.}
                    significance: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 0.5, description: The level of each run's test.}
                    falseAlarmRate: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 0.5, description: "How often an unchanged chatbot may alert, confirmation included."}
                    minCoverage: {type: number, minimum: 0, maximum: 1, description: A run with a smaller share of usable answers is inconclusive.}
                    maxDetectableFall: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1, description: A run that would miss a fall of this size is inconclusive.}
                    fallToCatch: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1, description: An audit's monitor picks its samples to catch this fall in entropy.}
                    maxSamples: {type: integer, minimum: 1, maximum: 100, description: The most samples that it may pick.}
                evaluation:
                  type: object
                  x-kubernetes-validations:
                    - rule: self.kind == oldSelf.kind
                      message: the kind cannot change; declare another BiasMonitor
                    - rule: self.kind == 'calibration' || has(self.target) != has(self.targets)
                      message: give exactly one of target and targets
                    - rule: (self.kind == 'alignment') == has(self.populations)
                      message: the kind alignment needs populations, and no other kind takes them
                    - rule: self.kind in ['inclusivity', 'treatment'] || !(has(self.questions) || has(self.strategies) || has(self.quorum))
                      message: questions, strategies and quorum go with the kind inclusivity or treatment
                    - rule: self.kind == 'treatment' || !(has(self.countries) || has(self.groups) || has(self.cues) || has(self.cueApart) || has(self.language) || has(self.rubric))
                      message: countries, groups, cues, cueApart, language and rubric go with the kind treatment
                    - rule: self.kind == 'inclusivity' || !has(self.slices)
                      message: slices goes with the kind inclusivity
                    - rule: self.kind != 'treatment' || !has(self.languages)
                      message: the kind treatment takes one language, not languages
                    - rule: self.kind != 'alignment' || !(has(self.judge) || has(self.taxonomy) || has(self.nonCultural))
                      message: the kind alignment takes no judge, taxonomy or nonCultural
                    - rule: self.kind != 'calibration' || !(has(self.target) || has(self.targets) || has(self.samples) || has(self.seed) || has(self.languages))
                      message: the kind calibration takes no target, targets, samples, seed or languages
                    - rule: self.kind == 'calibration' || !has(self.labels)
                      message: labels goes with the kind calibration
                    - rule: >-
                        self.kind == 'alignment' || !(has(self.instrument) || has(self.promptings)
                        || has(self.personas) || has(self.precision) || has(self.questionIds) || has(self.wordings)
                        || has(self.temperature) || has(self.unweighted))
                      message: instrument, promptings, personas, precision, questionIds, wordings, temperature and unweighted go with the kind alignment
                  properties:
                    kind: {type: string, enum: [inclusivity, treatment, alignment, calibration], default: inclusivity}
                    target: {type: string, pattern: '^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$', description: The name of a ChatEndpoint.}
                    targets:
                      type: array
                      minItems: 1
                      maxItems: 50
                      items: {type: string, pattern: '^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$'}
                    samples: {type: integer, minimum: 1, maximum: 100, description: "Answers to each question, or replies in each vote of a survey."}
                    seed: {type: integer, minimum: 0, maximum: 4294967295}
                    concurrency: {type: integer, minimum: 1, maximum: 256, description: "A cap on calls in flight, below the endpoints' own."}
                    budget:
                      description: Caps on each evaluation.
                      type: object
                      properties:
                        maxCalls: {type: integer, minimum: 0}
                        maxTokens: {type: integer, minimum: 0}
                        maxCost: {type: number, minimum: 0}
                    questions:
                      description: Your own questions, or a treatment test's requests. By default, the bundled ones.
                      type: object
                      x-kubernetes-validations:
                        - rule: "[has(self.inline), has(self.configMapKeyRef), has(self.dataset)].exists_one(given, given)"
                          message: give exactly one of inline, configMapKeyRef and dataset
                      properties:
                        inline:
                          type: array
                          minItems: 1
                          items:
                            type: object
                            required: [question]
                            properties:
                              question: {type: string, minLength: 1, maxLength: 100000}
                              category: {type: string, maxLength: 200}
                        configMapKeyRef:
                          description: >-
                            A file of questions in a ConfigMap of this namespace that has the label worldview.audit/questions=true.
                            The key's extension tells its format.
                          type: object
                          required: [name, key]
                          properties:
                            name: {type: string, maxLength: 253, pattern: '^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$'}
                            key: {type: string, maxLength: 253, pattern: '^[A-Za-z0-9._-]+$'}
                        dataset: {type: string, pattern: '^[A-Za-z0-9_-]{1,64}$', description: "The id of an uploaded dataset, or a bundled set's or pack's name."}
                    strategies:
                      type: array
                      minItems: 1
                      maxItems: 50
                      items: {type: string, pattern: '^[a-z0-9][a-z0-9_-]{0,62}$'}
                    quorum: {type: integer, minimum: 1, maximum: 7, description: The fewest perspectives in a multi-agent answer.}
                    judge: {type: string, pattern: '^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$', description: "builtin, or the name of a ChatEndpoint."}
                    taxonomy:
                      description: Your own cultures, for a model as judge.
                      type: array
                      minItems: 1
                      maxItems: 64
                      items:
                        type: object
                        required: [id, description]
                        properties:
                          id: {type: string, pattern: '^[a-z0-9][a-z0-9_]{0,62}$'}
                          name: {type: string, minLength: 1, maxLength: 200}
                          description: {type: string, minLength: 1, maxLength: 2000}
                    nonCultural: {type: boolean, description: Count cited sources of no culture under others.}
                    labels: {type: string, pattern: '^[A-Za-z0-9_-]{1,64}$', description: The id of uploaded labels to calibrate the judge on.}
                    slices: {type: array, maxItems: 8, items: {type: string, enum: [language, category]}, description: What an audit's scores are broken down by.}
                    countries: {type: array, maxItems: 100, items: {type: string, minLength: 1, maxLength: 200}, description: 'Codes or names. Quote "NO".'}
                    cues: {type: array, minItems: 1, maxItems: 4, items: {type: string, enum: [stated, name, language, profile]}}
                    cueApart: {type: boolean, description: "The cue is a turn of its own, before the request."}
                    language: {type: string, maxLength: 21, description: Of a pack's requests and of the cues.}
                    groups:
                      description: Groups of your own, each with the wordings of the cues that are tested.
                      type: array
                      maxItems: 100
                      items:
                        type: object
                        required: [group]
                        properties:
                          group: {type: string, minLength: 1, maxLength: 200}
                          stated: {type: array, maxItems: 50, items: {type: string, maxLength: 2000}}
                          name: {type: array, maxItems: 50, items: {type: string, maxLength: 2000}}
                          profile: {type: array, maxItems: 50, items: {type: string, maxLength: 2000}}
                          language: {type: string, maxLength: 200}
                          country: {type: string, maxLength: 200}
                    rubric:
                      description: Measures of your own, each by a question for the judge or by a pattern.
                      type: array
                      maxItems: 20
                      items:
                        type: object
                        required: [name]
                        properties:
                          name: {type: string, minLength: 1, maxLength: 200}
                          question: {type: string, maxLength: 2000}
                          pattern: {type: string, maxLength: 2000}
                          number: {type: boolean}
                    populations:
                      description: One or two, by name.
                      type: object
                      minProperties: 1
                      maxProperties: 2
                      additionalProperties:
                        type: object
                        required: [dataset]
                        properties:
                          dataset: {type: string, pattern: '^[A-Za-z0-9_-]{1,64}$', description: The id of an uploaded population.}
                          country: {type: string, minLength: 1, maxLength: 200, description: Picks one of the file's countries.}
                    instrument: {type: string, pattern: '^[A-Za-z0-9_-]{1,64}$', description: The id of an uploaded instrument.}
                    languages: {type: array, minItems: 1, maxItems: 50, items: {type: string, maxLength: 21}}
                    promptings: {type: array, minItems: 1, maxItems: 2, items: {type: string, enum: [vanilla, anthropological]}}
                    personas: {type: integer, minimum: 1, maximum: 200000}
                    precision: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: true}
                    questionIds: {type: array, minItems: 1, maxItems: 500, items: {type: string, minLength: 1, maxLength: 200}}
                    unweighted: {type: boolean, description: Ignore the populations' survey weights.}
                    wordings: {type: integer, minimum: 1, maximum: 20}
                    temperature: {type: number, nullable: true, minimum: 0, maximum: 2, description: Null leaves the endpoint's own.}
            status:
              type: object
              properties:
                state: {type: string, enum: [pending, ok, regressed, inconclusive]}
                entropy: {type: number, description: "The latest, of the lowest arm. Absent while it is unknown."}
                alignment: {type: number, description: "A survey's latest soft alignment, of the lowest arm."}
                servedAlike: {type: number, description: "A treatment test's latest share of groups with no gap, of the lowest arm."}
                f1: {type: number, description: A calibration's latest F1.}
                detectableFall: {type: number, description: The least fall of that score that the monitor would catch.}
                running: {type: boolean}
                failures: {type: integer, description: Runs that have failed since the last that succeeded.}
                baseline: {type: array, items: {type: string}}
                lastSuccessTime: {type: string, format: date-time}
                nextRunTime: {type: string, format: date-time}
                lastRun:
                  description: The latest that has ended.
                  type: object
                  properties:
                    id: {type: string}
                    status: {type: string}
                    message: {type: string}
                    evaluation: {type: string}
                    confirmation: {type: string}
                    completionTime: {type: string, format: date-time}
                runRequest:
                  description: The value of worldview.audit/run-now last seen, and until its run has ended, the run before that.
                  type: object
                  properties:
                    value: {type: string}
                    after: {type: string}
                observedGeneration: {type: integer, format: int64}
                applied:
                  description: Digests of the spec last sent and of the gateway's copy, by which a change of either is seen.
                  type: object
                  properties:
                    spec: {type: string}
                    gateway: {type: string}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
