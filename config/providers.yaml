# Providers: what differs between model servers. docs/models.md says what a user should know of each.
# {api} is a back end's address, and {root} is that without /v1. `read`, `send` and `lift` are JMESPath.
#
# url, hosts, paid          Its default address, the host patterns that it is known by, and whether it bills.
# recognise, window, slots, may_share, tools, parameters, max_reply
#                           A page to GET (`at`) and what to `read` in it: a value, or rows of a model's names and
#                           then its value. In a list, the first that answers wins. `posts_model` makes it a POST.
# survey_headers            More headers for those pages. {key} is the key.
# assumed_window, assumed_slots
#                           Used if the server does not report them.
# prefill                   The server continues a trailing assistant message.
# cuts_silently             The server truncates a long prompt, and still answers.
# answers_to_any_name       The server ignores `model`.
# ends_at_bad_call          The server ends a stream unfinished, with no error, at a tool call that it cannot parse.
# spellings                 Patterns under which it lists a model.
# count                     POSTs that count a prompt. Each makes its body (`send`) from what the last one `read`, or
#                           at first from the request.
# request                   How a request is changed: `Quirks`, in proxy/anthill_proxy/providers/schema.py.
# models                    Regular expressions for models' names, with keys in place of `request`'s. Later ones win.
# errors                    Rules that match a `status` and what the body `says`, and give a `kind`: overflow, billing,
#                           throttled, loading or crowded. Patterns may pick out window, prompt_tokens and retry_after.
# agent_errors              Rules that come first for an agent's call. Their kinds: no_tools, malformed_call, refused,
#                           and long_reply, whose pattern max_reply picks out the model's own limit.

llama.cpp:
  url: http://127.0.0.1:8080/v1
  recognise: [{at: "{root}/props", read: build_info}]
  window: [&props_window {at: "{root}/props", read: default_generation_settings.n_ctx}]
  slots: [&props_slots {at: "{root}/props", read: total_slots}]
  tools: [&props_tools {at: "{root}/props", read: "chat_template_caps | supports_tools && supports_tool_calls"}]
  parameters: [&listed_size {at: "{api}/models", read: "data[].[id, meta.n_params]"}]
  # Without -np it has four slots in one pool, and describes them as it does four with a window each.
  may_share: {at: "{root}/props", read: "total_slots == `4`"}
  assumed_window: 4096
  assumed_slots: 1
  prefill: true
  answers_to_any_name: true
  count:
    - {at: "{root}/apply-template", read: prompt}
    - {at: "{root}/tokenize", send: "{content: @, add_special: `true`}", read: "tokens && length(tokens)"}
  request:
    counts_each_choice: true
    refuse: &other_names {n_predict: Use max_tokens., n_cmpl: Use n.}
    thinking_off: &template_switch {chat_template_kwargs: {enable_thinking: false}}
    thinking_on: &template_effort {chat_template_kwargs: {enable_thinking: true, reasoning_effort: "{effort}"}}
    reasoning_in: [reasoning_content]

vllm:
  url: http://127.0.0.1:8000/v1
  recognise: [{at: "{api}/models", read: "data[?owned_by == 'vllm']"}]
  window: [&listed_window {at: "{api}/models", read: "data[].[id, max_model_len]"}]
  assumed_window: 4096
  assumed_slots: 16
  count:
    - {at: "{root}/tokenize", read: count}
  request:
    thinking_off: *template_switch
    thinking_on: *template_effort
    reasoning_in: [reasoning, reasoning_content] # its new and old names
    # Qwen's and GLM's templates otherwise drop earlier reasoning, which breaks the cache and empties calls' arguments.
    with_tools: {chat_template_kwargs: {preserve_thinking: true, clear_thinking: false}}
  errors:
    - kind: overflow
      says: maximum context length|cannot be greater than max_\w+=
      window: '(?:maximum context length is |cannot be greater than [a-z_=]+)(\d{1,9})'
      prompt_tokens: '(?:prompt contains|request has) (\d{1,9}) input tokens' # "at least" is no count

ollama:
  url: http://127.0.0.1:11434/v1
  recognise: [{at: "{root}/api/ps", read: "type(models) == 'array'"}]
  # Only a loaded model has a window. The one that it was trained with is not the one served.
  window: [{at: "{root}/api/ps", read: "models[].[name, context_length]"}]
  tools: [{at: "{root}/api/show", posts_model: true, read: "contains(capabilities, 'tools')"}]
  parameters:
    - {at: "{root}/api/show", posts_model: true, read: 'model_info."general.parameter_count"'}
    - {at: "{root}/api/show", posts_model: true, read: details.parameter_size}
  assumed_window: 4096
  assumed_slots: 1
  cuts_silently: true
  ends_at_bad_call: true
  spellings: ["{}:latest"]
  request:
    most_choices: 1
    thinking_off: {reasoning_effort: none}
    reasoning_in: [reasoning]
  agent_errors:
    - kind: malformed_call # it passes on what Go's parsers say
      status: [500, 502]
      says: 'XML syntax error|failed to parse (XML|JSON)|expected element type|invalid character|end of JSON input|: ?"EOF"'

lmstudio:
  url: http://127.0.0.1:1234/v1
  recognise:
    - {at: "{root}/api/v1/models", read: "models[?type(loaded_instances) == 'array']"}
    - {at: "{root}/api/v0/models", read: "data[?compatibility_type]"}
  window:
    - {at: "{root}/api/v1/models", read: "models[].loaded_instances[].[id, config.context_length]"}
    - {at: "{root}/api/v0/models", read: "data[].[id, loaded_context_length]"}
  slots: [{at: "{root}/api/v1/models", read: "models[].loaded_instances[].[id, config.parallel]"}]
  tools:
    - {at: "{root}/api/v1/models", read: "models[].[key, loaded_instances[0].id, capabilities.trained_for_tool_use]"}
    - {at: "{root}/api/v0/models", read: "data[?capabilities].[id, contains(capabilities, 'tool_use')]"}
  parameters: [{at: "{root}/api/v1/models", read: "models[].[key, loaded_instances[0].id, params_string]"}]
  assumed_window: 4096
  assumed_slots: 1
  cuts_silently: true
  request:
    most_choices: 1
  errors:
    - kind: overflow
      says: (?i)to keep.{1,200}context length
      window: '(?:context length of only |n_ctx: )(\d{1,9})'

openai:
  url: https://api.openai.com/v1
  hosts: [api.openai.com, "*.api.openai.com"]
  paid: true
  assumed_window: 16384
  assumed_slots: 8
  request:
    reply_limit: max_completion_tokens
    reasoning_in: []
    conversation_field: prompt_cache_key
    thinking_on: {}
  # A model that cannot stop thinking is asked to think as little as it can.
  models:
    '^(o\d|gpt-[5-9])(?!.*-chat)':
      drop: [temperature, top_p, presence_penalty, frequency_penalty, stop]
      thinking_off: {reasoning_effort: low}
      thinking_on: &effort {reasoning_effort: "{effort}"}
    '^gpt-5(-mini|-nano)?(-20[\d-]+)?$': {thinking_off: {reasoning_effort: minimal}}
    '^gpt-5\.\d+(-20[\d-]+)?$': {thinking_off: {reasoning_effort: none}}
    # On this route, they take tools only with thinking off.
    '^gpt-(5\.([4-9]|\d\d)|[6-9])(?!.*-(chat|astra))': {with_tools: {reasoning_effort: none}}
    '-pro\b|-search': {thinking_off: {}, thinking_on: {}, with_tools: {}}

openrouter:
  url: https://openrouter.ai/api/v1
  hosts: [openrouter.ai, "*.openrouter.ai"]
  paid: true
  window: [{at: "{api}/models", read: "data[].[id, top_provider.context_length || context_length]"}]
  tools: [{at: "{api}/models", read: "data[?supported_parameters].[id, contains(supported_parameters, 'tools')]"}]
  max_reply: [{at: "{api}/models", read: "data[].[id, top_provider.max_completion_tokens]"}]
  assumed_window: 8192
  assumed_slots: 8
  request:
    # Otherwise it cuts the middle out of a long prompt for a small model. These are its old and new switches.
    defaults: {transforms: [], plugins: [{id: context-compression, enabled: false}]}
    refuse: {models: Name one model in model.}
    thinking_off: {reasoning: {enabled: false}}
    thinking_on: {reasoning: {effort: "{effort}"}}
    conversation_field: session_id
  models:
    '^anthropic/': {with_tools: {cache_control: {type: ephemeral}}, cache_surcharge: 1.25} # cached only if asked
    '^openai/(o\d|gpt-[5-9]|gpt-oss)|^google/gemini-(2\.5-pro|[3-9])|thinking|-r1\b':
      thinking_off: {reasoning: {effort: low}}

dashscope:
  url: https://dashscope-intl.aliyuncs.com/compatible-mode/v1
  hosts: ["dashscope*.aliyuncs.com", "*.dashscope.aliyuncs.com", "*.maas.aliyuncs.com"]
  paid: true
  assumed_window: 30000
  assumed_slots: 8
  request:
    lift: &qwen_switch {enable_thinking: chat_template_kwargs.enable_thinking}
    drop: [chat_template_kwargs]
    thinking_limit: thinking_budget
    with_tools: {parallel_tool_calls: true, preserve_thinking: true}
    reasoning_in: [reasoning_content]
    thinking_off: {enable_thinking: false}
    thinking_on: {}
  models:
    '^(qwen3|qwq|qvq)|omni': {only_streams: true}
    # Their max_tokens leaves thinking out. So they think only if asked to, and then within half of the limit.
    '^qwen(3|-plus|-flash|-turbo)':
      defaults: {enable_thinking: false}
      thinking_on: {enable_thinking: true}
      lift:
        <<: *qwen_switch
        thinking_budget: (enable_thinking || chat_template_kwargs.enable_thinking) && max_tokens || `null`
    '^(qwq|qvq)|-r1\b': {defaults: {}, lift: {}, thinking_off: {}}
    '-thinking': {defaults: {}, lift: {thinking_budget: max_tokens}, thinking_off: {}, thinking_on: {}}
  errors:
    - {kind: billing, says: Arrearage}
    - {kind: throttled, status: [429]} # even with insufficient_quota, which here is tokens a minute
    - kind: overflow
      says: Range of input length
      window: 'should be \[1, ?(\d{1,9})'

gemini:
  url: https://generativelanguage.googleapis.com/v1beta/openai
  hosts: [generativelanguage.googleapis.com]
  paid: true
  assumed_window: 32768
  assumed_slots: 8
  spellings: ["models/{}"]
  request:
    drop: [seed]
    thinking_on: {}
    reasoning_in: []
  models:
    # Google's stand-in for the signature of a call that Gemini did not make.
    'gemini-[3-9]': {first_call_defaults: {extra_content: {google: {thought_signature: skip_thought_signature_validator}}}}
    'gemini-(2\.5|[3-9])': {thinking_off: {reasoning_effort: low}, thinking_on: *effort}
    'gemini-2\.5-flash': {thinking_off: {reasoning_effort: none}}
  errors:
    - kind: throttled
      status: [429]
      retry_after: '(?:retry in |"retryDelay": ?")(\d{1,6}(?:\.\d+)?)s'
    - kind: overflow
      says: input token count.{1,20}exceeds
      window: 'tokens allowed \(?(\d{1,9})'
      prompt_tokens: 'input token count \((\d{1,9})'

anthropic:
  url: https://api.anthropic.com/v1
  hosts: [api.anthropic.com]
  paid: true
  survey_headers: {x-api-key: "{key}", anthropic-version: "2023-06-01"} # its model list uses its native API
  window: [{at: "{api}/models", read: "data[].[id, max_input_tokens]"}]
  max_reply: [{at: "{api}/models", read: "data[].[id, max_tokens]"}]
  assumed_window: 200000
  assumed_slots: 8
  spellings: ["{}-20??????"]
  request:
    most_choices: 1
    drop: [temperature, top_p]
    reasoning_in: []
    thinking_on: {}
  models:
    '^claude-(3|[a-z]+-4(-[0-6])?(-20\d+)?$)': {drop: [top_p], clamp: {temperature: [0, 1]}}
  errors:
    - {kind: billing, says: credit balance is too low}
    - kind: overflow
      says: prompt is too long
      window: '> (\d{1,9}) maximum'
      prompt_tokens: 'too long: (\d{1,9}) tokens'

# Any other server. Its rules for errors also apply to all the above, after their own.
generic:
  window: [*props_window, *listed_window]
  slots: [*props_slots]
  tools: [*props_tools]
  parameters: [*listed_size]
  assumed_window: 4096
  assumed_slots: 8
  spellings: ["{}:latest", "models/{}"]
  request:
    refuse: *other_names
  agent_errors:
    - kind: malformed_call
      says: (?i)does not match the expected \S+ format|Failed to parse (input at pos|tool call)|Invalid diff:|(error parsing|invalid) tool call:|tool_use_failed|MALFORMED_FUNCTION_CALL
    - kind: no_tools
      says: >-
        (?ix) requires\ --(jinja|enable-auto-tool-choice) | Unable\ to\ generate\ parser\ for\ this\ template
        | (not|n't|no\ endpoints\ found\ that)\ support\ (tool|function)
        | \b(tools|(tool|function)[ _](use|calls|calling))\W{0,3}\ (is|are)\ not\ (supported|enabled)
        | function\ tools.{0,80}not\ supported | (unsupported\ param(eter)?|unrecognized\ request\ argument\ supplied):\W{1,3}tools\b
    - {kind: refused, status: [500], says: Jinja Exception|Failed to parse (messages|tools)}
    - kind: long_reply
      status: [400, 422]
      says: &max_reply '(?:supports at most (?=\d+ completion)|ange of max_tokens (?:should be|is) \[1, ?|max_tokens: \d+ > |max_(?:completion_)?tokens\W{1,3}must be less than or equal to \W?)(\d{1,9})'
      max_reply: *max_reply
  errors:
    - {kind: billing, status: [402]}
    - {kind: billing, says: insufficient_quota}
    - {kind: throttled, status: [408, 429]}
    - {kind: loading, status: [503], says: "(?i)loading"}
    - {kind: crowded, says: Context size has been exceeded}
    - kind: overflow
      says: (?i)exceed_context_size|context.(length|size|window)|the model takes at most
      window: '(?:"n_ctx": ?|maximum context length is |takes at most )(\d{1,9})'
      prompt_tokens: '(?:"n_prompt_tokens": ?|messages resulted in )(\d{1,9})'
