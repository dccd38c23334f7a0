# The roles that an ant may have in a turn, and the teams that they make. docs/castes.md explains each key.
# Point ANTHILL_CASTES at a file of your own that has only the keys to change.

castes:
  coder:
    description: Writes code.
    prompt: &code_only You are an expert programmer. Reply with code and no explanation.
    tier: balanced
    tools: [read, search, run, fetch]
  tester:
    description: Writes tests for a goal that has no check, and revises them.
    prompt: *code_only
    tier: balanced
    tools: [read, search, run, fetch]
  manager:
    description: Splits a task that will not yield.
    prompt: You lead a team of programmers. You split work into small steps, and reply with JSON only.
    tier: heavy
  reviewer:
    description: Reads an agent's finished work, and chooses among candidates that tests cannot tell apart.
    prompt: You review code. You judge by what it does, and not by how it looks.
    tier: balanced
  architect:
    description: Writes a design note for a goal with several tasks.
    prompt: You are a software architect. Reply in a few plain sentences, with no code.
    tier: balanced
    temperature: 0.3
    tools: [read, search]
    max_reply_tokens: 200
    max_steps: 2
  researcher:
    description: Finds out why a task keeps failing.
    prompt: You find out why code fails. Reply in a few plain sentences, with no code.
    tier: balanced
    temperature: 0.3
    tools: [read, search, fetch]
    max_reply_tokens: 200
    max_steps: 4
  council:
    description: Speaks in a council.
    tier: balanced
  synthesizer:
    description: Gives a council's verdict.
    tier: heavy
  founder:
    description: Proposes a life colony's projects.
    tier: light
  contestant:
    description: Answers a quiz's questions.
    tier: balanced
  citizen:
    description: Talks and reflects in a city.
    tier: light

teams:
  solo:
    description: One coder, for a small fix with a check.
    castes: [coder]
    ants: 1
  pair:
    description: A coder and a tester, for a small goal with no check.
    castes: [coder, tester]
    ants: 2
  careful:
    description: Adds a reviewer, for code in which a mistake is dear.
    castes: [coder, tester, reviewer]
    ants: 4
  debug:
    description: Adds a researcher, for a fault whose cause is unknown.
    castes: [coder, tester, researcher]
    ants: 4
  full:
    description: Every caste, for a goal with many parts.
    castes: [manager, architect, coder, tester, reviewer, researcher]
    ants: 6
