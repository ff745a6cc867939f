apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: chatendpoints.worldview.audit
spec:
  group: worldview.audit
  scope: Namespaced
  names:
    kind: ChatEndpoint
    plural: chatendpoints
    singular: chatendpoint
    categories: [worldview]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Type, type: string, jsonPath: .spec.type}
        - {name: Model, type: string, jsonPath: .spec.model}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: How to reach a chatbot or a judge model. It becomes the gateway's endpoint of the same name.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: self.metadata.name.matches('^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$')
              message: the name must be at most 63 lower-case letters, digits and hyphens
            - rule: self.metadata.name != 'builtin'
              message: the name 'builtin' is the built-in judge's
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              x-kubernetes-validations:
                - rule: self.type == 'http' || (has(self.baseUrl) && has(self.model))
                  message: every type but http needs baseUrl and model
                - rule: self.type != 'http' || (has(self.url) && has(self.answerPath))
                  message: the type http needs url, body and answerPath
                - rule: self.type == 'http' || !(has(self.url) || has(self.answerPath) || has(self.headers))
                  message: url, body, answerPath and headers go with the type http
                - rule: >-
                    self.type == 'http' || !(has(self.session) || has(self.inputTokensPath)
                    || has(self.outputTokensPath) || has(self.finishReasonPath))
                  message: session, inputTokensPath, outputTokensPath and finishReasonPath go with the type http
                - rule: >-
                    self.type != 'http' || !(has(self.baseUrl) || has(self.model) || has(self.provider)
                    || has(self.stream) || has(self.maxTokens) || has(self.temperature))
                  message: baseUrl, model, provider, stream, maxTokens and temperature do not go with the type http
                - rule: has(self.inputPrice) == has(self.outputPrice)
                  message: give both inputPrice and outputPrice, or neither
                - rule: "!has(self.oauth) || has(self.credential)"
                  message: oauth needs a credential, which names the client's secret
              properties:
                type:
                  description: openai for chat completions, anthropic for the Messages API, responses for OpenAI's Responses API, http for any chatbot that takes JSON by POST.
                  type: string
                  enum: [openai, anthropic, responses, http]
                  default: openai
                baseUrl: {type: string, pattern: '^https?://', maxLength: 2000, description: "Such as https://llm.example.com/v1."}
                model: {type: string, minLength: 1, maxLength: 200}
                provider: {type: string, maxLength: 63, description: "Such as azure, where the URL does not show it."}
                stream: {type: boolean}
                maxTokens: {type: integer, minimum: 1, maximum: 10000000, description: Not sent unless set.}
                temperature: {type: number, minimum: 0, maximum: 2, description: Not sent unless set.}
                url: {type: string, pattern: '^https?://', maxLength: 2000}
                body:
                  description: A JSON object or list, sent as written. {{prompt}} in a string stands for the question, and {{messages}} for the conversation.
                  x-kubernetes-preserve-unknown-fields: true
                answerPath: {type: string, minLength: 1, maxLength: 200, description: "JSONPath to the answer, such as $.reply.text."}
                inputTokensPath: {type: string, minLength: 1, maxLength: 200, description: "JSONPath, for a reply with no usual usage."}
                outputTokensPath: {type: string, minLength: 1, maxLength: 200}
                finishReasonPath: {type: string, minLength: 1, maxLength: 200, description: JSONPath to a reason such as length.}
                session:
                  description: How a chatbot that remembers gives each conversation an id, for which {{session}} stands.
                  type: object
                  x-kubernetes-validations:
                    - rule: has(self.idPath) != has(self.cookie)
                      message: give either idPath or cookie
                  properties:
                    url: {type: string, pattern: '^https?://', maxLength: 2000, description: "A POST here opens a session. Unset, the first message does."}
                    body:
                      description: The JSON of that POST, sent as written.
                      x-kubernetes-preserve-unknown-fields: true
                    idPath: {type: string, minLength: 1, maxLength: 200, description: "JSONPath to the id, in the reply that opens the session."}
                    cookie: {type: string, minLength: 1, maxLength: 200, description: "The name of the cookie that holds the id, if one does."}
                headers:
                  description: "{{credential}} in a value stands for the credential's secret."
                  type: object
                  maxProperties: 50
                  additionalProperties: {type: string, maxLength: 4000}
                credential:
                  description: The name of a secret that the generation service holds; never the secret.
                  type: string
                  maxLength: 40
                  pattern: '^[A-Za-z][A-Za-z0-9_-]*$'
                oauth:
                  description: OAuth 2.0's client credentials grant. credential names the client's secret.
                  type: object
                  required: [tokenUrl, clientId]
                  properties:
                    tokenUrl: {type: string, pattern: '^https?://', maxLength: 2000}
                    clientId: {type: string, minLength: 1, maxLength: 200}
                    scope: {type: string, maxLength: 4000}
                    audience: {type: string, maxLength: 4000}
                    clientAuthentication: {type: string, enum: [basic, post]}
                maxConcurrency: {type: integer, minimum: 1, maximum: 256, description: Calls in flight at once; 8 by default.}
                requestsPerMinute: {type: number, minimum: 0.1}
                tokensPerMinute: {type: number, minimum: 1, description: Input and output together.}
                timeoutSeconds: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 3600, description: For one whole reply; 120 by default.}
                inputPrice: {type: number, minimum: 0, description: Of a million tokens.}
                outputPrice: {type: number, minimum: 0, description: Of a million tokens.}
            status:
              type: object
              properties:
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
