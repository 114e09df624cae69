$schema: https://json-schema.org/draft/2020-12/schema
description: A catdif study. docs/generate.py writes this file from the declared settings.
type: object
additionalProperties: false
properties:
  seed: {description: The seed of all random draws., type: integer, minimum: 0}
  name:
    description: Results go to results/NAME/. By default the config file's name.
    anyOf:
    - type: [string, number]
      minLength: 1
    - {type: 'null'}
  replications: {description: For each condition. A design under `factors` may have its own., type: integer, minimum: 1, maximum: 100000}
  replications_per_job: {description: The batch. It changes no result., type: integer, minimum: 1}
  methods:
    description: What is fitted to each log.
    anyOf:
    - type: [string, number]
      minLength: 1
    - type: array
      items:
        type: [string, number]
        minLength: 1
  alpha: {description: An item is flagged when its unadjusted p is below this., type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  min_usable_share: {description: An item enters Tables 4 to 6 if all methods are usable in this share of replications., type: number,
    exclusiveMinimum: 0, maximum: 1}
  audit_items: {description: Items of each condition that the target fast refits in lme4., type: integer, minimum: 1}
  figure_style:
    description: 'Matplotlib rcParams, such as {font.family: serif}.'
    anyOf:
    - {type: object}
    - {type: 'null'}
  fit_timeout: {description: 'Seconds that R may spend on one item, or a method of your own on one log.', type: number, exclusiveMinimum: 0}
  purification_alpha: {description: The level inside purification. Changing it refits., type: number, exclusiveMinimum: 0,
    exclusiveMaximum: 1}
  factors:
    anyOf:
    - &id001 {$ref: '#/$defs/design'}
    - type: array
      minItems: 1
      items: *id001
  bundles:
    type: object
    additionalProperties:
      type: object
      additionalProperties:
        type: object
        additionalProperties: false
        properties:
          pool: {$ref: '#/properties/pool'}
          copies: {$ref: '#/properties/copies'}
          encoding: {$ref: '#/properties/encoding'}
          scaling: {$ref: '#/properties/scaling'}
          item_model: {$ref: '#/properties/item_model'}
          pool_columns: {$ref: '#/properties/pool_columns'}
          pool_attributes: {$ref: '#/properties/pool_attributes'}
          responses: {$ref: '#/properties/responses'}
          focal: {$ref: '#/properties/focal'}
          columns: {$ref: '#/properties/columns'}
          groups: {$ref: '#/properties/groups'}
          missing: {$ref: '#/properties/missing'}
          right: {$ref: '#/properties/right'}
          wrong: {$ref: '#/properties/wrong'}
          blank_as_wrong: {$ref: '#/properties/blank_as_wrong'}
          lowest_score: {$ref: '#/properties/lowest_score'}
          highest_score: {$ref: '#/properties/highest_score'}
          attempt: {$ref: '#/properties/attempt'}
          items: {$ref: '#/properties/items'}
          ignore: {$ref: '#/properties/ignore'}
          header: {$ref: '#/properties/header'}
          sheet: {$ref: '#/properties/sheet'}
          fixed_width: {$ref: '#/properties/fixed_width'}
          length: {$ref: '#/properties/length'}
          estimator: {$ref: '#/properties/estimator'}
          final_estimator: {$ref: '#/properties/final_estimator'}
          selection: {$ref: '#/properties/selection'}
          modules: {$ref: '#/properties/modules'}
          max_exposure: {$ref: '#/properties/max_exposure'}
          randomesque: {$ref: '#/properties/randomesque'}
          blueprint: {$ref: '#/properties/blueprint'}
          content_weight: {$ref: '#/properties/content_weight'}
          information_weight: {$ref: '#/properties/information_weight'}
          stop_se: {$ref: '#/properties/stop_se'}
          se_kind: {$ref: '#/properties/se_kind'}
          min_length: {$ref: '#/properties/min_length'}
          nodes: {$ref: '#/properties/nodes'}
          examinees: {$ref: '#/properties/examinees'}
          n_groups: {$ref: '#/properties/n_groups'}
          focal_share: {$ref: '#/properties/focal_share'}
          impact: {$ref: '#/properties/impact'}
          focal_sd: {$ref: '#/properties/focal_sd'}
          skew: {$ref: '#/properties/skew'}
          start_correlation: {$ref: '#/properties/start_correlation'}
          dif_parameter: {$ref: '#/properties/dif_parameter'}
          dif_share: {$ref: '#/properties/dif_share'}
          dif_size: {$ref: '#/properties/dif_size'}
          drift: {$ref: '#/properties/drift'}
          drift_share: {$ref: '#/properties/drift_share'}
          drift_size: {$ref: '#/properties/drift_size'}
          slope_drift: {$ref: '#/properties/slope_drift'}
          guessing: {$ref: '#/properties/guessing'}
          slips: {$ref: '#/properties/slips'}
          domain_correlation: {$ref: '#/properties/domain_correlation'}
          domain_attribute: {$ref: '#/properties/domain_attribute'}
          hurried_share: {$ref: '#/properties/hurried_share'}
          miskeyed_share: {$ref: '#/properties/miskeyed_share'}
          pretest_share: {$ref: '#/properties/pretest_share'}
          pretest_length: {$ref: '#/properties/pretest_length'}
          pool_known: {$ref: '#/properties/pool_known'}
          intervals: {$ref: '#/properties/intervals'}
          min_responses: {$ref: '#/properties/min_responses'}
          min_intervals: {$ref: '#/properties/min_intervals'}
  pool:
    description: The generated stand-in, a pool file, or a folder with the two TIMSS workbooks. Or a generated pool of rasch,
      2pl, 3pl, grm or gpcm items, such as generated-2pl-40.
    type: [string, number]
    minLength: 1
  copies: {description: How often the pool is repeated. The first paper has 4., type: integer, minimum: 1, maximum: 100}
  encoding:
    description: Of text files, such as cp1252 or utf-16. A pool or groups file may still be UTF-8.
    type: [string, number]
    minLength: 1
  scaling: {description: 'D in the pool''s response functions, such as 1.7.', type: number, exclusiveMinimum: 0, maximum: 10}
  item_model:
    description: The model of items with steps b1, b2, ..., where the pool does not say.
    anyOf:
    - enum: [grm, gpcm]
    - {type: 'null'}
  pool_columns:
    description: Your names for the pool's columns, such as a=Steepness.
    anyOf:
    - type: object
      additionalProperties:
        type: [string, number]
        minLength: 1
    - {type: 'null'}
  pool_attributes:
    description: Columns of the pool that are neither a parameter nor the ID.
    anyOf:
    - anyOf:
      - type: [string, number]
        minLength: 1
      - type: array
        items:
          type: [string, number]
          minLength: 1
    - {type: 'null'}
  responses:
    description: Replay a sample of these recorded examinees. Their MLE from all their responses stands for the truth, and
      every item counts as clean.
    anyOf:
    - type: [string, number]
      minLength: 1
    - {type: 'null'}
  focal:
    description: The focal group of the recorded examinees.
    anyOf:
    - type: [string, number]
      minLength: 1
    - {type: 'null'}
  columns:
    description: Your names for the columns examinee, item, response, responses, group, position, attempt, theta_before, theta_final,
      se_final, theta_true.
    anyOf:
    - type: object
      additionalProperties:
        type: [string, number]
        minLength: 1
    - {type: 'null'}
  groups:
    description: 'A second file: an ID and a group or covariates, or one column of groups in the examinees'' order.'
    anyOf:
    - type: [string, number]
      minLength: 1
    - {type: 'null'}
  missing:
    description: Responses that mean not answered, such as 8,9.
    anyOf:
    - anyOf:
      - type: [string, number]
        minLength: 1
      - type: array
        items:
          type: [string, number]
          minLength: 1
    - {type: 'null'}
  right:
    description: Responses that mean right, such as Y.
    anyOf:
    - anyOf:
      - type: [string, number]
        minLength: 1
      - type: array
        items:
          type: [string, number]
          minLength: 1
    - {type: 'null'}
  wrong:
    description: Responses that get the lowest score, such as N, or 9 for an omission.
    anyOf:
    - anyOf:
      - type: [string, number]
        minLength: 1
      - type: array
        items:
          type: [string, number]
          minLength: 1
    - {type: 'null'}
  blank_as_wrong: {description: Give blank and NA responses the lowest score., type: boolean}
  lowest_score: {description: 'What responses count from, such as 1.', type: integer, minimum: -100, maximum: 100}
  highest_score:
    description: The highest score of items with no parameters. By default the responses tell, and odd ones are refused.
    anyOf:
    - {type: integer, minimum: -99, maximum: 100}
    - {type: 'null'}
  attempt:
    description: Which sitting of a retaker to keep, by the attempt column.
    anyOf:
    - enum: [first, last]
    - {type: 'null'}
  items:
    description: Patterns for a matrix's item columns, such as Q*.
    anyOf:
    - anyOf:
      - type: [string, number]
        minLength: 1
      - type: array
        items:
          type: [string, number]
          minLength: 1
    - {type: 'null'}
  ignore:
    description: Columns to leave out, by name or pattern.
    anyOf:
    - anyOf:
      - type: [string, number]
        minLength: 1
      - type: array
        items:
          type: [string, number]
          minLength: 1
    - {type: 'null'}
  header: {description: 'A matrix may have no header row. Its columns are then called 1, 2, ...', type: boolean}
  sheet:
    description: The sheet of a workbook that holds the responses.
    anyOf:
    - type: [string, number]
      minLength: 1
    - {type: 'null'}
  fixed_width:
    description: The characters of each line that hold each column, such as examinee=1-5,group=7,responses=9-48.
    anyOf:
    - type: object
      additionalProperties:
        type: [string, number]
        minLength: 1
    - {type: 'null'}
  length: {description: 'Items in a test. With `stop_se` it is the most, which outside a study is by default the whole pool.',
    type: integer, minimum: 2, maximum: 2000}
  estimator:
    description: For provisional abilities.
    enum: [mle, eap]
  final_estimator:
    description: By default mle for a simulated test of fixed length, and otherwise `estimator`.
    anyOf:
    - enum: [mle, eap]
    - {type: 'null'}
  selection:
    description: The rule that chooses items.
    enum: [weighted-penalty, max-information, mepv, fixed-form, multistage]
  modules:
    description: A multistage test's design. Stages are equally long.
    type: [string, number]
    minLength: 1
  max_exposure: {description: The largest share of examinees that may see an item., type: number, exclusiveMinimum: 0, maximum: 1}
  randomesque:
    description: Draw among this many best items. A list gives a size for each of equal bands of [-4, 4].
    anyOf:
    - {type: integer, minimum: 1, maximum: 20000}
    - type: array
      minItems: 1
      items: {type: integer, minimum: 1, maximum: 20000}
  blueprint:
    description: Content shares. A share means share ± .05, and [lower, upper] gives other bounds. By default TIMSS's, if
      the pool has its domains.
    anyOf:
    - type: [object, string]
      additionalProperties:
        type: object
        additionalProperties:
          anyOf:
          - {type: number, minimum: 0, maximum: 1}
          - type: array
            minItems: 2
            maxItems: 2
            items: {type: number, minimum: 0, maximum: 1}
    - {type: 'null'}
  content_weight: {description: The weight of the content penalty., type: number, minimum: 0}
  information_weight: {description: The weight of the information penalty., type: number, exclusiveMinimum: 0}
  stop_se:
    description: Stop once the SE is at most this.
    anyOf:
    - {type: number, exclusiveMinimum: 0}
    - {type: 'null'}
  se_kind:
    description: The posterior SD, or 1 / sqrt(information). By default the estimator's own.
    anyOf:
    - enum: [posterior, information]
    - {type: 'null'}
  min_length: {description: The fewest items before `stop_se` applies., type: integer, minimum: 1, maximum: 2000}
  nodes: {description: 'Grid points on [-4, 4] for the running estimate.', type: integer, minimum: 9, maximum: 1001}
  examinees: {description: How many take the test., type: integer, minimum: 1, maximum: 5000000}
  n_groups: {description: 'Groups in all: R, F, then G3, G4, ..., which have means between those two and no DIF.', type: integer,
    minimum: 2, maximum: 20}
  focal_share: {description: 'The share of examinees in the focal group, F. The other groups divide the rest equally.', type: number,
    exclusiveMinimum: 0, exclusiveMaximum: 1}
  impact: {description: How many reference SDs lower the focal mean is., type: number, minimum: -4, maximum: 4}
  focal_sd: {description: The focal group's SD. The reference's is 1., type: number, exclusiveMinimum: 0, maximum: 4}
  skew: {description: 'The skewness of ability, which is then gamma.', type: number, minimum: -2, maximum: 2}
  start_correlation:
    description: Start each test from an earlier score, which has this correlation with ability within groups.
    anyOf:
    - {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
    - {type: 'null'}
  dif_parameter:
    description: The parameter that has the DIF.
    enum: [a, b]
  dif_share: {description: 'The share of the pool that is biased, drawn afresh in each replication.', type: number, minimum: 0,
    maximum: 1}
  dif_size: {description: What is added to that parameter for the focal group., type: number, minimum: -4, maximum: 4}
  drift: {description: 'The SD of errors in the pool''s b, common to all groups.', type: number, minimum: 0, maximum: 2}
  drift_share: {description: The share of the pool whose b has moved by `drift_size`., type: number, minimum: 0, maximum: 1}
  drift_size: {description: How much harder those items are than the pool says., type: number, minimum: -4, maximum: 4}
  slope_drift: {description: The SD of errors in the log of the pool's a., type: number, minimum: 0, maximum: 1}
  guessing: {description: 'The mean chance of the top score whatever the ability, beyond the pool''s c.', type: number, minimum: 0,
    maximum: 0.4}
  slips: {description: The mean chance of a score of 0 whatever the ability., type: number, minimum: 0, maximum: 0.2}
  domain_correlation: {description: 'Below 1, each content domain has a trait of its own, and the traits correlate by this.',
    type: number, minimum: 0.1, maximum: 1}
  domain_attribute:
    description: The pool's attribute for those domains. By default its first, or with none, four arbitrary domains.
    anyOf:
    - type: [string, number]
      minLength: 1
    - {type: 'null'}
  hurried_share: {description: The share of examinees who answer at chance from some point late in the test., type: number,
    minimum: 0, maximum: 1}
  miskeyed_share: {description: The share of the pool that is scored in reverse., type: number, minimum: 0, maximum: 1}
  pretest_share: {description: 'The share of the pool whose parameters are hidden, which makes them pretest items.', type: number,
    minimum: 0, exclusiveMaximum: 1}
  pretest_length: {description: 'Pretest items in each test, beside its `length`, if there are as many.', type: integer, minimum: 1,
    maximum: 2000}
  pool_known: {description: 'If false, the methods get no parameters, and each log is calibrated as catdif screen would.',
    type: boolean}
  intervals: {description: 'Equally spaced points on [-4, 4] that provisional abilities are binned to.', type: integer, minimum: 2,
    maximum: 801}
  min_responses: {description: Items with fewer responses are not tested., type: integer, minimum: 5}
  min_intervals: {description: Cleaning drops items whose responses lie in fewer intervals., type: integer, minimum: 2}
  example:
    type: object
    additionalProperties: false
    properties:
      model_item:
        description: The item of Tables 1 and 2. By default it is chosen by rule.
        anyOf:
        - type: [string, number]
          minLength: 1
        - {type: 'null'}
      curve_item:
        description: The item of Figures 2 and 5. By default it is chosen by rule.
        anyOf:
        - type: [string, number]
          minLength: 1
        - {type: 'null'}
  posthoc:
    type: object
    additionalProperties: false
    properties:
      responses:
        description: A real exam, with `focal`. By default, generated stand-in data, whose `ability_mean` is 0.93.
        anyOf:
        - type: [string, number]
          minLength: 1
        - {type: 'null'}
      focal:
        description: The focal group.
        anyOf:
        - type: [string, number]
          minLength: 1
        - {type: 'null'}
      reference:
        description: The reference group. Needed with more than two groups.
        anyOf:
        - type: [string, number]
          minLength: 1
        - {type: 'null'}
      method:
        description: The DIF method that chooses the items to remove.
        type: [string, number]
        minLength: 1
      alpha: {description: The level for its unadjusted p., type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      drop:
        description: Items to remove in place of the flagged ones. Outside a study, also a committee's worksheet.
        anyOf:
        - anyOf:
          - type: [string, number]
            minLength: 1
          - type: array
            items:
              type: [string, number]
              minLength: 1
        - {type: 'null'}
      stop_se: {description: The adaptive test stops at this SE., type: number, exclusiveMinimum: 0}
      se_kind:
        description: The posterior SD, or 1 / sqrt(information).
        enum: [posterior, information]
      nodes: {description: 'Quadrature nodes on [-4, 4].', type: integer, minimum: 9, maximum: 1001}
      source:
        description: Whether the adaptive test's responses are the recorded ones, or drawn.
        enum: [replay, generate]
      ability_mean: {description: 'The origin of the calibrated scale, which decides where the adaptive test''s prior stands.',
        type: number, minimum: -3, maximum: 3}
      resamples: {description: For the bootstrap intervals., type: integer, minimum: 100, maximum: 100000}
      encoding:
        description: Of text files, such as cp1252 or utf-16. A pool or groups file may still be UTF-8.
        type: [string, number]
        minLength: 1
      columns:
        description: Your names for the columns examinee, item, response, responses, group, position, attempt, theta_before,
          theta_final, se_final, theta_true.
        anyOf:
        - type: object
          additionalProperties:
            type: [string, number]
            minLength: 1
        - {type: 'null'}
      groups:
        description: 'A second file: an ID and a group or covariates, or one column of groups in the examinees'' order.'
        anyOf:
        - type: [string, number]
          minLength: 1
        - {type: 'null'}
      missing:
        description: Responses that mean not answered, such as 8,9.
        anyOf:
        - anyOf:
          - type: [string, number]
            minLength: 1
          - type: array
            items:
              type: [string, number]
              minLength: 1
        - {type: 'null'}
      right:
        description: Responses that mean right, such as Y.
        anyOf:
        - anyOf:
          - type: [string, number]
            minLength: 1
          - type: array
            items:
              type: [string, number]
              minLength: 1
        - {type: 'null'}
      wrong:
        description: Responses that get the lowest score, such as N, or 9 for an omission.
        anyOf:
        - anyOf:
          - type: [string, number]
            minLength: 1
          - type: array
            items:
              type: [string, number]
              minLength: 1
        - {type: 'null'}
      blank_as_wrong: {description: Give blank and NA responses the lowest score., type: boolean}
      lowest_score: {description: 'What responses count from, such as 1.', type: integer, minimum: -100, maximum: 100}
      highest_score:
        description: The highest score of items with no parameters. By default the responses tell, and odd ones are refused.
        anyOf:
        - {type: integer, minimum: -99, maximum: 100}
        - {type: 'null'}
      attempt:
        description: Which sitting of a retaker to keep, by the attempt column.
        anyOf:
        - enum: [first, last]
        - {type: 'null'}
      items:
        description: Patterns for a matrix's item columns, such as Q*.
        anyOf:
        - anyOf:
          - type: [string, number]
            minLength: 1
          - type: array
            items:
              type: [string, number]
              minLength: 1
        - {type: 'null'}
      ignore:
        description: Columns to leave out, by name or pattern.
        anyOf:
        - anyOf:
          - type: [string, number]
            minLength: 1
          - type: array
            items:
              type: [string, number]
              minLength: 1
        - {type: 'null'}
      header: {description: 'A matrix may have no header row. Its columns are then called 1, 2, ...', type: boolean}
      sheet:
        description: The sheet of a workbook that holds the responses.
        anyOf:
        - type: [string, number]
          minLength: 1
        - {type: 'null'}
      fixed_width:
        description: The characters of each line that hold each column, such as examinee=1-5,group=7,responses=9-48.
        anyOf:
        - type: object
          additionalProperties:
            type: [string, number]
            minLength: 1
        - {type: 'null'}
$defs:
  design:
    type: object
    additionalProperties: {type: array, minItems: 1}
    properties:
      pool:
        type: array
        minItems: 1
        items: {$ref: '#/properties/pool'}
      copies:
        type: array
        minItems: 1
        items: {$ref: '#/properties/copies'}
      encoding:
        type: array
        minItems: 1
        items: {$ref: '#/properties/encoding'}
      scaling:
        type: array
        minItems: 1
        items: {$ref: '#/properties/scaling'}
      item_model:
        type: array
        minItems: 1
        items: {$ref: '#/properties/item_model'}
      pool_columns:
        type: array
        minItems: 1
        items: {$ref: '#/properties/pool_columns'}
      pool_attributes:
        type: array
        minItems: 1
        items: {$ref: '#/properties/pool_attributes'}
      responses:
        type: array
        minItems: 1
        items: {$ref: '#/properties/responses'}
      focal:
        type: array
        minItems: 1
        items: {$ref: '#/properties/focal'}
      columns:
        type: array
        minItems: 1
        items: {$ref: '#/properties/columns'}
      groups:
        type: array
        minItems: 1
        items: {$ref: '#/properties/groups'}
      missing:
        type: array
        minItems: 1
        items: {$ref: '#/properties/missing'}
      right:
        type: array
        minItems: 1
        items: {$ref: '#/properties/right'}
      wrong:
        type: array
        minItems: 1
        items: {$ref: '#/properties/wrong'}
      blank_as_wrong:
        type: array
        minItems: 1
        items: {$ref: '#/properties/blank_as_wrong'}
      lowest_score:
        type: array
        minItems: 1
        items: {$ref: '#/properties/lowest_score'}
      highest_score:
        type: array
        minItems: 1
        items: {$ref: '#/properties/highest_score'}
      attempt:
        type: array
        minItems: 1
        items: {$ref: '#/properties/attempt'}
      items:
        type: array
        minItems: 1
        items: {$ref: '#/properties/items'}
      ignore:
        type: array
        minItems: 1
        items: {$ref: '#/properties/ignore'}
      header:
        type: array
        minItems: 1
        items: {$ref: '#/properties/header'}
      sheet:
        type: array
        minItems: 1
        items: {$ref: '#/properties/sheet'}
      fixed_width:
        type: array
        minItems: 1
        items: {$ref: '#/properties/fixed_width'}
      length:
        type: array
        minItems: 1
        items: {$ref: '#/properties/length'}
      estimator:
        type: array
        minItems: 1
        items: {$ref: '#/properties/estimator'}
      final_estimator:
        type: array
        minItems: 1
        items: {$ref: '#/properties/final_estimator'}
      selection:
        type: array
        minItems: 1
        items: {$ref: '#/properties/selection'}
      modules:
        type: array
        minItems: 1
        items: {$ref: '#/properties/modules'}
      max_exposure:
        type: array
        minItems: 1
        items: {$ref: '#/properties/max_exposure'}
      randomesque:
        type: array
        minItems: 1
        items: {$ref: '#/properties/randomesque'}
      blueprint:
        type: array
        minItems: 1
        items: {$ref: '#/properties/blueprint'}
      content_weight:
        type: array
        minItems: 1
        items: {$ref: '#/properties/content_weight'}
      information_weight:
        type: array
        minItems: 1
        items: {$ref: '#/properties/information_weight'}
      stop_se:
        type: array
        minItems: 1
        items: {$ref: '#/properties/stop_se'}
      se_kind:
        type: array
        minItems: 1
        items: {$ref: '#/properties/se_kind'}
      min_length:
        type: array
        minItems: 1
        items: {$ref: '#/properties/min_length'}
      nodes:
        type: array
        minItems: 1
        items: {$ref: '#/properties/nodes'}
      examinees:
        type: array
        minItems: 1
        items: {$ref: '#/properties/examinees'}
      n_groups:
        type: array
        minItems: 1
        items: {$ref: '#/properties/n_groups'}
      focal_share:
        type: array
        minItems: 1
        items: {$ref: '#/properties/focal_share'}
      impact:
        type: array
        minItems: 1
        items: {$ref: '#/properties/impact'}
      focal_sd:
        type: array
        minItems: 1
        items: {$ref: '#/properties/focal_sd'}
      skew:
        type: array
        minItems: 1
        items: {$ref: '#/properties/skew'}
      start_correlation:
        type: array
        minItems: 1
        items: {$ref: '#/properties/start_correlation'}
      dif_parameter:
        type: array
        minItems: 1
        items: {$ref: '#/properties/dif_parameter'}
      dif_share:
        type: array
        minItems: 1
        items: {$ref: '#/properties/dif_share'}
      dif_size:
        type: array
        minItems: 1
        items: {$ref: '#/properties/dif_size'}
      drift:
        type: array
        minItems: 1
        items: {$ref: '#/properties/drift'}
      drift_share:
        type: array
        minItems: 1
        items: {$ref: '#/properties/drift_share'}
      drift_size:
        type: array
        minItems: 1
        items: {$ref: '#/properties/drift_size'}
      slope_drift:
        type: array
        minItems: 1
        items: {$ref: '#/properties/slope_drift'}
      guessing:
        type: array
        minItems: 1
        items: {$ref: '#/properties/guessing'}
      slips:
        type: array
        minItems: 1
        items: {$ref: '#/properties/slips'}
      domain_correlation:
        type: array
        minItems: 1
        items: {$ref: '#/properties/domain_correlation'}
      domain_attribute:
        type: array
        minItems: 1
        items: {$ref: '#/properties/domain_attribute'}
      hurried_share:
        type: array
        minItems: 1
        items: {$ref: '#/properties/hurried_share'}
      miskeyed_share:
        type: array
        minItems: 1
        items: {$ref: '#/properties/miskeyed_share'}
      pretest_share:
        type: array
        minItems: 1
        items: {$ref: '#/properties/pretest_share'}
      pretest_length:
        type: array
        minItems: 1
        items: {$ref: '#/properties/pretest_length'}
      pool_known:
        type: array
        minItems: 1
        items: {$ref: '#/properties/pool_known'}
      intervals:
        type: array
        minItems: 1
        items: {$ref: '#/properties/intervals'}
      min_responses:
        type: array
        minItems: 1
        items: {$ref: '#/properties/min_responses'}
      min_intervals:
        type: array
        minItems: 1
        items: {$ref: '#/properties/min_intervals'}
      replications: {$ref: '#/properties/replications'}
