$schema: https://json-schema.org/draft/2020-12/schema
description: A catdif study. config/README.md explains each key and gives its default.
type: object
additionalProperties: false
$defs:
  count: {type: integer, minimum: 1}
  rate: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  positive: {type: number, exclusiveMinimum: 0}
  text: {type: string, minLength: 1}
  label: {type: [string, integer]}
  estimator: {enum: [mle, eap]}
  se_kind: {enum: [posterior, information]}
  nodes: {type: integer, minimum: 9, maximum: 1001}
properties:
  name: {type: string, pattern: "^(?!reference$)[A-Za-z0-9][A-Za-z0-9_.-]*$"}
  seed: {type: integer, minimum: 0}
  replications: {$ref: "#/$defs/count"}
  replications_per_job: {$ref: "#/$defs/count"}
  factors:
    description: One crossed design or a list of them. Each level is checked as the setting below is.
    type: [object, array]
    minItems: 1
    items: {type: object}
  methods: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
  alpha: {$ref: "#/$defs/rate"}
  purification_alpha: {$ref: "#/$defs/rate"}
  min_usable_share: {type: number, exclusiveMinimum: 0, maximum: 1}
  audit_items: {$ref: "#/$defs/count"}
  fit_timeout: {$ref: "#/$defs/positive"}
  figure_style:
    type: object
    description: Matplotlib rcParams, on top of catdif's style.

  # Settings: each may also be a factor.
  pool: {$ref: "#/$defs/text"}
  copies: {type: integer, minimum: 1, maximum: 100}
  scaling: {type: number, exclusiveMinimum: 0, maximum: 10}
  responses: {$ref: "#/$defs/text"}
  focal: {$ref: "#/$defs/label"}
  length: {type: integer, minimum: 2, maximum: 2000}
  estimator: {$ref: "#/$defs/estimator"}
  final_estimator: {$ref: "#/$defs/estimator"}
  selection: {$ref: "#/$defs/text"}
  max_exposure: {type: number, exclusiveMinimum: 0, maximum: 1}
  randomesque: {type: [integer, array], minimum: 1, minItems: 1, items: {$ref: "#/$defs/count"}}
  blueprint:
    type: object
    additionalProperties:
      type: object
      additionalProperties:
        type: [number, array]
        minimum: 0
        maximum: 1
        minItems: 2
        maxItems: 2
        items: {type: number, minimum: 0, maximum: 1}
  content_weight: {type: number, minimum: 0}
  information_weight: {$ref: "#/$defs/positive"}
  stop_se: {type: [number, "null"], exclusiveMinimum: 0}
  se_kind: {$ref: "#/$defs/se_kind"}
  min_length: {$ref: "#/$defs/count"}
  nodes: {$ref: "#/$defs/nodes"}
  examinees: {type: integer, minimum: 10, maximum: 5000000}
  focal_share: {$ref: "#/$defs/rate"}
  impact: {type: number, minimum: -4, maximum: 4}
  focal_sd: {type: number, exclusiveMinimum: 0, maximum: 4}
  skew: {type: number, minimum: -2, maximum: 2}
  dif_parameter: {enum: [a, b]}
  dif_share: {type: number, minimum: 0, maximum: 1}
  dif_size: {type: number, minimum: -4, maximum: 4}
  drift: {type: number, minimum: 0, maximum: 2}
  intervals: {type: integer, minimum: 2, maximum: 801}
  min_responses: {type: integer, minimum: 5}
  min_intervals: {type: integer, minimum: 2}

  example:
    type: object
    additionalProperties: false
    properties:
      model_item: {$ref: "#/$defs/label"}
      curve_item: {$ref: "#/$defs/label"}
  posthoc:
    type: object
    additionalProperties: false
    dependentRequired: {responses: [focal]}
    properties:
      responses: {$ref: "#/$defs/text"}
      focal: {$ref: "#/$defs/label"}
      groups: {$ref: "#/$defs/text"}
      header: {type: boolean}
      missing: {type: array, items: {$ref: "#/$defs/label"}}
      method: {$ref: "#/$defs/text"}
      alpha: {$ref: "#/$defs/rate"}
      stop_se: {$ref: "#/$defs/positive"}
      se_kind: {$ref: "#/$defs/se_kind"}
      nodes: {$ref: "#/$defs/nodes"}
      source: {enum: [replay, generate]}
      ability_mean: {type: number, minimum: -3, maximum: 3}
      resamples: {type: integer, minimum: 100}
