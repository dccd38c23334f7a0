# Quiz (coordination lab) presets. docs/lab.md explains each setting, and gives the defaults of those left out.

presets:
  - name: A
    description: Twenty ants with a scratch board, on which their answers appear too.
    settings: &layout
      agents: 20
      hosts: 36
      overlap: 0.35
      scope: 30
      questions: 4
      stagger: 25
      publish: auto
      reasoning: medium
  - name: B
    description: As A, but answers are private. The board has only what ants choose to post.
    settings:
      <<: *layout
      publish: manual
  - name: C
    description: As B, but a record fades once it is used, and up to two are asked for again.
    settings:
      <<: *layout
      publish: manual
      fade: true
      repeats: 2
  - name: balanced
    description: "Assisted: a demonstration, in which the harness pools and fetches records. It measures no model."
    settings:
      overlap: 0.5
      mode: assisted
      priming: primed
  - name: cold
    description: The control, with no board. Nothing can be relayed.
    settings:
      priming: discovery
  - name: fleet
    description: Every ant holds the whole key and reads nothing. They act alike without coordinating.
    settings:
      topology: fleet
      publish: auto
