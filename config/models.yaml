# More model servers than the one at OPENAI_BASE_URL, and which model each tier is. docs/models.md explains each key.
# Copy this file, take out the # signs, and point ANTHILL_MODELS at your copy. Keys do not go here.

# backends:
#   second-gpu: {url: "http://192.168.1.20:8080/v1"}
#   openai: {provider: openai, allow_paid: true, requests_per_minute: 500}
#
# models:
#   local:
#     backends: [default, second-gpu]
#     mode: agent
#   gpt-5-mini:
#     backends: [openai]
#     price: {input: 0.25, output: 2}
#
# tiers:
#   balanced: local
#   heavy: gpt-5-mini
